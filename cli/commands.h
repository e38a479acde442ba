/* The commands. Each returns its exit code. */
#pragma once
