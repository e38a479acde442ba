/* Entries into order, within a memory budget. */
#pragma once
