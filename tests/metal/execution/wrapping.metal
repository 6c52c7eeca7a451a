#include <metal_stdlib>
using namespace metal;

// The least number of a type is its own negation, whatever is then done with it.
//@ run: --kernel negated --threads 2 --buffer in=[-32768, 256] --buffer out=zeros:12
//@ expect: out = [-32768, -128, 1, -32768, -32768, -98304, -256, -1, 1, -256, 256, -768]
kernel void negated(device const short *in, device int *out, uint i [[thread_position_in_grid]]) {
    short minus = -in[i];
    out += 6 * i;
    out[0] = minus, out[1] = minus >> 8, out[2] = minus < 0, out[3] = int(float(minus));
    out[4] = abs(in[i]), out[5] = minus * 3;
}

//@ run: --kernel absolute --threads 2 --buffer shorts=[-32768, -5] --buffer ints=[-2147483648, -5]
//@   --buffer longs=[-9223372036854775808, -5] --buffer out=zeros:6
//@ expect: out = [1, 1, 1, 0, 0, 0]
kernel void absolute(device const short *shorts, device const int *ints, device const long *longs, device int *out,
                     uint i [[thread_position_in_grid]]) {
    out += 3 * i;
    out[0] = abs(shorts[i]) < 0, out[1] = abs(ints[i]) < 0, out[2] = abs(longs[i]) < 0;
}
