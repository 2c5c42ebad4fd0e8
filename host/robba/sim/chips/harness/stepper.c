#include "stepper.h"

void stepper_update(Stepper *stepper, uint32_t high) {
    if (high & stepper->step && !stepper->high) {
        stepper->steps += (high & stepper->direction) ? 1 : -1;
    }
    stepper->high = high & stepper->step;
}
