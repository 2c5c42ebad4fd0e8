#include "constants.h"

_Static_assert(sizeof(Constants) == 432, "host/robba/firmware_images.py must agree");

/* Alone in its file, so that no compiler folds these zeros into the code that reads them. */
const Constants constants = {.marker = {'R', 'O', 'B', 'B', 'A', '-', 'K', '5'}};
