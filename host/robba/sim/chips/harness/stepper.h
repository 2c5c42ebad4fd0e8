/* A stepper's driver, which takes a step at each rising edge: forward if its direction pin is high. */
#ifndef ROBBA_HARNESS_STEPPER_H
#define ROBBA_HARNESS_STEPPER_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t step, direction; /* each pin's bit */
    bool high;
    int steps; /* forward less backward */
} Stepper;

/* `high` has a bit for each pin that is high now. */
void stepper_update(Stepper *stepper, uint32_t high);

#endif
