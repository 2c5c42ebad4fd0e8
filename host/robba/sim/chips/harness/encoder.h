/* A wheel's encoder, on one pin or two. */
#ifndef ROBBA_HARNESS_ENCODER_H
#define ROBBA_HARNESS_ENCODER_H

#include "pins.h"

#define NOT_WIRED 255

typedef struct {
    Pins *pins;
    uint8_t a, b; /* either may be NOT_WIRED */
    bool is_xor;  /* pin `a` has A XOR B */
    int count, goal, spacing;
} Encoder;

/* Moves to the count `goal`, by an edge every `spacing` cycles. */
void encoder_turn(Encoder *encoder, int goal, int spacing);
/* Goes straight to its goal, and sets the pins. */
void encoder_jump(Encoder *encoder);

#endif
