/* How the process meets signals, and how it ends by one. */
#pragma once

/* Makes a closed pipe and a file past its size limit into errors of the write that meets them. */
void signals_start(void);

/* From now on INT, TERM and HUP only ask the work to stop, so that it can clean up. */
void signals_defer(void);

/* Ends the process by that signal, so that a shell or a scheduler sees what stopped it. */
_Noreturn void signals_end_by(int signal_number);
