// What is new in gfx950, which clang 19 cannot build.
kernel void examples(global unsigned *out, unsigned a, unsigned b, unsigned c) {
  volatile local unsigned room[40000];
  unsigned bytes[2], halves;
  float least;
  room[39999] = a;
  // The compiler works out this one's truth table.
  __asm__("" : "+v"(a), "+v"(b), "+v"(c));
  out[0] = (a & b) ^ (b | ~c);
  __asm__("v_ashr_pk_i8_i32 %0, %1, %2, 2" : "=v"(bytes[0]) : "v"(-1000), "v"(1000));
  __asm__("v_ashr_pk_u8_i32 %0, %1, %2, 1" : "=v"(bytes[1]) : "v"(-1000), "v"(1000));
  __asm__("v_cvt_pk_f16_f32 %0, 1.0, %1" : "=v"(halves) : "v"(1.0f / 3));
  __asm__("v_minimum3_f32 %0, 1.0, %1, 2.0" : "=v"(least) : "v"(__builtin_nanf("")));
  out[1] = bytes[0] & 0xffff;
  out[2] = bytes[1] & 0xffff;
  out[3] = halves;
  out[4] = least != least;
  out[5] = room[39999];
}
