/* An AVR's pins, from outside. A pin is 8 times its port (its place in `ports`) plus its bit. */
#ifndef ROBBA_HARNESS_PINS_H
#define ROBBA_HARNESS_PINS_H

#include <simavr/avr_ioport.h>
#include <stdbool.h>

#define MOST_PORTS 8

typedef struct {
    avr_t *avr;
    char ports[MOST_PORTS + 1];
    uint8_t *registers[MOST_PORTS]; /* PINx, which DDRx and PORTx follow */
    avr_ioport_external_t outside[MOST_PORTS];
} Pins;

/* `pins` starts as zeros, and `ports` are letters. */
void pins_attach(Pins *pins, avr_t *avr, const char *ports);
void pins_set(Pins *pins, int pin, bool high);
/* A bit for each pin of the first four ports that the chip drives high. */
uint32_t pins_high(const Pins *pins);

#endif
