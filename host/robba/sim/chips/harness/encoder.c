#include "encoder.h"

static void show(const Encoder *encoder) {
    unsigned count = (unsigned)encoder->count;
    if (encoder->b != NOT_WIRED) {
        pins_set(encoder->pins, encoder->b, count & 2);
        pins_set(encoder->pins, encoder->a, encoder->is_xor ? count & 1 : (count + 1) & 2);
    } else if (encoder->a != NOT_WIRED) {
        pins_set(encoder->pins, encoder->a, count & 1);
    }
}

static avr_cycle_count_t next_edge(avr_t *avr, avr_cycle_count_t when, void *context) {
    Encoder *encoder = context;
    encoder->count += (encoder->goal > encoder->count) - (encoder->goal < encoder->count);
    show(encoder);
    return encoder->count == encoder->goal ? 0 : when + encoder->spacing;
}

void encoder_turn(Encoder *encoder, int goal, int spacing) {
    encoder->goal = goal;
    encoder->spacing = spacing;
    avr_cycle_timer_register(encoder->pins->avr, spacing, next_edge, encoder);
}

void encoder_jump(Encoder *encoder) {
    encoder->count = encoder->goal;
    show(encoder);
}
