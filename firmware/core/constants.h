/* What differs between robots that share an image. robba-flash finds the marker in the HEX file and
 * overwrites what follows it, so neither a name nor a policy needs a compiler. host/robba/flash/ writes this
 * layout.
 *
 * Numbers are little-endian, in the units of fixed.h, and placed so that no compiler pads them. */
#ifndef ROBBA_CONSTANTS_H
#define ROBBA_CONSTANTS_H

#include "fixed.h"
#include "protocol.h"

#define WIRING_BYTES 16
#define FILTER_STAGES 10
#define MAX_DELAY_TICKS 6
#define CURVE_PIECES 4

enum {
    AXIS_FORWARD,
    AXIS_UP,
    AXIS_PITCH,
    AXES,
    AXIS_YAW = AXES /* apart, since the tilt does not depend on it */
};
enum {
    LEFT,
    RIGHT,
    WHEELS
};

/* A weighted sum of a sensor's three channels, which covers any kind of sensor, mounted any way up. */
typedef struct {
    Factor weights[3];
    int32_t zero;
} AxisConstants;

typedef struct {
    Factor speed_per_count; /* with the encoder's sign */
    /* Forward and backward: the duty for none of the battery's volts, and for each quarter more. */
    int16_t curves[2][CURVE_PIECES + 1];
    uint8_t encoder;
    uint8_t motor;
    uint8_t motor_reversed;
    uint8_t unused;
} WheelConstants;

/* host/robba/control/wheel_model.py explains these. */
typedef struct {
    Factor kept;
    Factor per_volt;
    Factor per_acceleration;
    Factor per_rate_change;
    Factor count_trust;
    Factor turning_per_rate; /* half the track */
    int16_t friction;
    int16_t most_veered; /* in 4 speeds for a tick; 0 if the wheels' own counts can be trusted */
    uint8_t channels;    /* of each encoder */
    uint8_t unused[3];
} WheelModelConstants;

/* host/robba/control/steering.py explains these, and steering.h their units. */
typedef struct {
    Factor fine_smoothing; /* 256 times the share */
    /* The model's volts, with what the gains make of the setpoint's lean, tilt rate, speed and offset. */
    Factor volts_per_speed;
    Factor volts_per_acceleration;
    Factor volts_per_jerk;
    Factor volts_per_turn;
    Factor turn_per_mrad_s;
    Factor mrad_s_per_turn;
    Factor fine_mrad_per_difference; /* of the wheels' speeds, for a tick */
    int16_t most_speed;
    int16_t most_turn;
    int16_t speed_step;
    int16_t turn_step;
    int16_t leash;
    int16_t heading_leash;
    Factor turn_per_yaw_rate; /* 0 if no gyro feels a turn */
} SteeringConstants;

/* host/robba/control/tracking.py explains these. */
typedef struct {
    Factor speed_per_rate; /* the height of the centre of oscillation */
    Factor damper;
    Factor added_damper; /* what the gains lack of it */
    Factor softening;
    Factor fine_volts_per_heading; /* 256 times what the integral gains in a tick */
} TrackingConstants;

typedef struct {
    AxisConstants axes[AXIS_YAW + 1];
    WheelConstants wheels[WHEELS];
    WheelModelConstants wheel_model;

    /* The host's Kalman gains, as they fall from a cold start to their steady values. */
    Factor tilt_gains[FILTER_STAGES];
    Factor bias_gains[FILTER_STAGES];
    Factor smoothing;
    Factor rolling_per_rate; /* the wheels' radius */
    Factor swing_per_rate;   /* the IMU's height */

    Factor rolled_per_tilt; /* the radius again, for both wheels */
    Factor volts_per_tilt;
    Factor volts_per_rate;
    Factor volts_per_velocity;
    Factor volts_per_position;
    Factor volts_per_heading;

    int16_t balance_point;
    int16_t trim;
    int16_t rated_volts;
    int16_t steering_volts;
    int16_t nominal_volts; /* stands in for a battery that the board cannot measure */

    int16_t low_volts;
    int16_t fallen_tilt;
    int16_t lying_tilt;
    int16_t still_speed;
    int16_t firm_volts;
    int16_t floor_position;
    int16_t turned_heading;
    int16_t stall_volts;
    int16_t stall_excess;
    int16_t stall_effort; /* in 8 voltages for a tick */
    int16_t stall_play;
    int16_t stall_other_turn;

    int16_t least_count; /* of a channel that is not at its rail */
    int16_t most_count;
    uint8_t watched_channels; /* a bit each, from accelerometer x in bit 0 to gyro z in bit 5 */
    uint8_t level_channels;   /* the accelerometer's that lie level in balance */

    uint8_t unused[2];
    uint8_t slow_link;   /* 9600 baud, with a sample every SLOW_SAMPLE_TICKS */
    uint8_t delay_ticks; /* 0 if there is no policy */

    TrackingConstants tracking;
    SteeringConstants steering;
} PolicyConstants;

typedef struct {
    uint8_t marker[8];            /* its last byte is the version of this layout */
    uint32_t checksum;            /* CRC-16/XMODEM of all that follows, which is 0 if that is all zeros */
    uint8_t name[NAME_BYTES];     /* UTF-8, padded with zeros */
    uint8_t wiring[WIRING_BYTES]; /* the board's own, if its pins are chosen when it is flashed */
    PolicyConstants policy;
} Constants;

#ifdef ARDUINO
extern Constants constants; /* which a sketch fills at start-up */
#else
extern const Constants constants;
#endif
#define POLICY (constants.policy)

/* CONSTANTS_NO_POLICY, CONSTANTS_POLICY or CONSTANTS_CORRUPT. */
uint8_t constants_check(void);

#endif
