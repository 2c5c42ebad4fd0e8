#include "pins.h"

void pins_attach(Pins *pins, avr_t *avr, const char *ports) {
    pins->avr = avr;
    for (int port = 0; port != MOST_PORTS && ports[port]; port++) {
        char letter = pins->ports[port] = ports[port];
        /* There is no port I. */
        int address = letter < 'H' ? 0x20 + 3 * (letter - 'A') : 0x100 + 3 * (letter - 'H' - (letter > 'I'));
        pins->registers[port] = avr->data + address;
    }
}

/* Without the ioctl, simavr lets a pin's own pull-up win over whatever drives it. */
void pins_set(Pins *pins, int pin, bool high) {
    int port = pin / 8, bit = pin % 8;
    avr_ioport_external_t *outside = &pins->outside[port];
    outside->mask |= 1U << bit;
    outside->value = (outside->value & ~(1U << bit)) | (unsigned)high << bit;
    avr_ioctl(pins->avr, AVR_IOCTL_IOPORT_SET_EXTERNAL(pins->ports[port]), outside);
    /* A reset clears this register, and simavr passes on only changes. */
    uint8_t *levels = pins->registers[port];
    *levels = (*levels & ~(1U << bit)) | (unsigned)high << bit;
    avr_raise_irq(avr_io_getirq(pins->avr, AVR_IOCTL_IOPORT_GETIRQ(pins->ports[port]), bit), high);
}

uint32_t pins_high(const Pins *pins) {
    uint32_t high = 0;
    for (int port = 0; port != 4 && pins->ports[port]; port++) {
        const uint8_t *registers = pins->registers[port];
        high |= (uint32_t)(registers[1] & registers[2]) << 8 * port; /* DDRx and PORTx */
    }
    return high;
}
