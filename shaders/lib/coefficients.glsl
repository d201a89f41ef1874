// Written by derive_coefficients.py; change that, not this.
// A *_short constant has few enough bits that its product with any exponent is exact;
// *_rest is what it lacks.

// The binary fraction 2^-150 / (2 pi), first bits first.
const uvec4 inverse_turn[11] = uvec4[](
    uvec4(0x00000000u, 0x00000000u, 0x00000000u, 0x00000000u),
    uvec4(0x000000a2u, 0xf9836e4eu, 0x441529fcu, 0x2757d1f5u),
    uvec4(0x34ddc0dbu, 0x6295993cu, 0x439041feu, 0x5163abdeu),
    uvec4(0xbbc561b7u, 0x246e3a42u, 0x4dd2e006u, 0x492eea09u),
    uvec4(0xd1921cfeu, 0x1deb1cb1u, 0x29a73ee8u, 0x8235f52eu),
    uvec4(0xbb4484e9u, 0x9c7026b4u, 0x5f7e4139u, 0x91d63983u),
    uvec4(0x5339f49cu, 0x845f8bbdu, 0xf9283b1fu, 0xf897ffdeu),
    uvec4(0x05980fefu, 0x2f118b5au, 0x0a6d1f6du, 0x367ecf27u),
    uvec4(0xcb09b74fu, 0x463f669eu, 0x5fea2d75u, 0x27bac7ebu),
    uvec4(0xe5f17b3du, 0x0739f78au, 0x5292ea6bu, 0xfb5fb11fu),
    uvec4(0x8d5d0856u, 0x033046fcu, 0x7b6babf0u, 0xcfbc209au));

// pi / 8 as a binary fraction.
const Int64 eighth_pi = Int64(0x10b4611au, 0x6487ed51u);

const float float32_log2_e = 1.44269502;
const float float32_log10_e = 0.434294492;
const float float32_ln2_short = 0.693145752;
const float float32_ln2_rest = 1.42860677e-6;
const float float32_log10_2_short = 0.30103302;
const float float32_log10_2_rest = -3.02435546e-6;
const Extended_float32 float32_ln2 = Extended_float32(0.693147182, -1.90465421e-9);
const Extended_float32 float32_quarter_pi = Extended_float32(0.785398185, -2.18556941e-8);
const Extended_float32 float32_two_thirds = Extended_float32(0.666666687, -1.98682155e-8);
const vec3 float32_half_pi_words = vec3(1.57079625, 7.54978942e-8, 5.39030253e-15);

// P in exp(x) = 1 + x + x^2 P(x).
float float32_exp_series(float x) {
  float p = 0.000198919704;
  p = float32_horner(p, x, 0.00139345322);
  p = float32_horner(p, x, 0.00833331048);
  p = float32_horner(p, x, 0.0416664556);
  p = float32_horner(p, x, 0.166666672);
  p = float32_horner(p, x, 0.5);
  return p;
}

// P in log((1 + s) / (1 - s)) = 2s + 2/3 s^3 + s^5 P(s^2).
float float32_log_series(float x) {
  float p = 0.191224307;
  p = float32_horner(p, x, 0.222046897);
  p = float32_horner(p, x, 0.285715312);
  p = float32_horner(p, x, 0.400000006);
  return p;
}

// P in sin(x) = x + x^3 P(x^2).
float float32_sin_series(float x) {
  float p = 2.72458874e-6;
  p = float32_horner(p, x, -0.00019840055);
  p = float32_horner(p, x, 0.00833333191);
  p = float32_horner(p, x, -0.166666672);
  return p;
}

// P in cos(x) = 1 + x^2 P(x^2).
float float32_cos_series(float x) {
  float p = 2.44593539e-5;
  p = float32_horner(p, x, -0.00138875551);
  p = float32_horner(p, x, 0.0416666493);
  p = float32_horner(p, x, -0.5);
  return p;
}

// P in atan(x) = x + x^3 P(x^2).
float float32_atan_series(float x) {
  float p = 0.0422568582;
  p = float32_horner(p, x, -0.0823550597);
  p = float32_horner(p, x, 0.110068806);
  p = float32_horner(p, x, -0.142798007);
  p = float32_horner(p, x, 0.199998751);
  p = float32_horner(p, x, -0.333333343);
  return p;
}

// P in asin(x) = x + x^3 P(x^2).
float float32_asin_series(float x) {
  float p = 0.0336908475;
  p = float32_horner(p, x, 0.0171492379);
  p = float32_horner(p, x, 0.0311006624);
  p = float32_horner(p, x, 0.0445994027);
  p = float32_horner(p, x, 0.0750009418);
  p = float32_horner(p, x, 0.166666657);
  return p;
}

const Df64 df64_log2_e = Df64(1.44269502, 1.92596303e-8);
const Df64 df64_log10_e = Df64(0.434294492, -1.010305e-8);
const float df64_ln2_short = 0.693145752;
const Df64 df64_ln2_rest = Df64(1.42860677e-6, 5.49792315e-14);
const float df64_log10_2_short = 0.30103302;
const Df64 df64_log10_2_rest = Df64(-3.02435546e-6, -8.53234448e-14);
const Extended_df64 df64_ln2 = Extended_df64(Df64(0.693147182, -1.90465421e-9), -8.78318374e-17);
const Extended_df64 df64_quarter_pi = Extended_df64(
    Df64(0.785398185, -2.18556941e-8),
    -8.57562255e-16);
const Extended_df64 df64_two_thirds = Extended_df64(
    Df64(0.666666687, -1.98682155e-8),
    5.92118964e-16);

// P in exp(x) = 1 + x + x^2 P(x).
Df64 df64_exp_series(Df64 x) {
  precise float small = 2.51013361e-8;
  small = fma(small, x.hi, 2.76213257e-7);
  small = fma(small, x.hi, 2.75572665e-6);
  Df64 p = Df64(small, 0.0);
  p = df64_horner(p, x, Df64(2.48015185e-5, 1.51578782e-13));
  p = df64_horner(p, x, Df64(0.000198412701, -2.49464598e-12));
  p = df64_horner(p, x, Df64(0.00138888892, -3.06280903e-11));
  p = df64_horner(p, x, Df64(0.00833333377, -4.34620728e-10));
  p = df64_horner(p, x, Df64(0.0416666679, -1.24180943e-9));
  p = df64_horner(p, x, Df64(0.166666672, -4.96705388e-9));
  p = df64_horner(p, x, Df64(0.5, 1.12668961e-16));
  return p;
}

// P in log((1 + s) / (1 - s)) = 2s + 2/3 s^3 + s^5 P(s^2).
Df64 df64_log_series(Df64 x) {
  precise float small = 0.129160881;
  small = fma(small, x.hi, 0.132857576);
  Df64 p = Df64(small, 0.0);
  p = df64_horner(p, x, Df64(0.153855816, -7.29353999e-9));
  p = df64_horner(p, x, Df64(0.181818083, -1.28136524e-9));
  p = df64_horner(p, x, Df64(0.222222224, -1.16180454e-9));
  p = df64_horner(p, x, Df64(0.285714298, -1.27733362e-8));
  p = df64_horner(p, x, Df64(0.400000006, -5.96046412e-9));
  return p;
}

// P in sin(x) = x + x^3 P(x^2).
Df64 df64_sin_series(Df64 x) {
  precise float small = 1.59162752e-10;
  small = fma(small, x.hi, -2.50511061e-8);
  Df64 p = Df64(small, 0.0);
  p = df64_horner(p, x, Df64(2.75573166e-6, -5.9343196e-14));
  p = df64_horner(p, x, Df64(-0.000198412701, 2.77313719e-12));
  p = df64_horner(p, x, Df64(0.00833333377, -4.34619757e-10));
  p = df64_horner(p, x, Df64(-0.166666672, 4.96705388e-9));
  return p;
}

// P in cos(x) = 1 + x^2 P(x^2).
Df64 df64_cos_series(Df64 x) {
  precise float small = 2.06627271e-9;
  Df64 p = Df64(small, 0.0);
  p = df64_horner(p, x, Df64(-2.75558165e-7, -2.33276537e-15));
  p = df64_horner(p, x, Df64(2.48015822e-5, 2.50605363e-13));
  p = df64_horner(p, x, Df64(-0.00138888892, 3.43435592e-11));
  p = df64_horner(p, x, Df64(0.0416666679, -1.24180155e-9));
  p = df64_horner(p, x, Df64(-0.5, 3.31244463e-16));
  return p;
}

// P in atan(x) = x + x^3 P(x^2).
Df64 df64_atan_series(Df64 x) {
  precise float small = -0.0135822734;
  Df64 p = Df64(small, 0.0);
  p = df64_horner(p, x, Df64(0.0336853676, -1.81155757e-10));
  p = df64_horner(p, x, Df64(-0.0484960563, 6.75388745e-10));
  p = df64_horner(p, x, Df64(0.0580214001, 1.56625302e-9));
  p = df64_horner(p, x, Df64(-0.0665640905, 2.40338038e-9));
  p = df64_horner(p, x, Df64(0.0769145265, -1.52904511e-9));
  p = df64_horner(p, x, Df64(-0.0909086391, -3.03423509e-9));
  p = df64_horner(p, x, Df64(0.111111097, 2.45648252e-10));
  p = df64_horner(p, x, Df64(-0.142857149, 6.60582788e-9));
  p = df64_horner(p, x, Df64(0.200000003, -2.9815983e-9));
  p = df64_horner(p, x, Df64(-0.333333343, 9.93410865e-9));
  return p;
}

// P in asin(x) = x + x^3 P(x^2).
Df64 df64_asin_series(Df64 x) {
  precise float small = 0.0281692185;
  small = fma(small, x.hi, -0.0107490504);
  Df64 p = Df64(small, 0.0);
  p = df64_horner(p, x, Df64(0.016035514, 3.96774363e-10));
  p = df64_horner(p, x, Df64(0.00780294929, 1.90355995e-10));
  p = df64_horner(p, x, Df64(0.0118754944, -6.38585701e-13));
  p = df64_horner(p, x, Df64(0.013929653, -7.91334637e-11));
  p = df64_horner(p, x, Df64(0.0173552595, 4.47891807e-10));
  p = df64_horner(p, x, Df64(0.0223720483, -7.16443904e-10));
  p = df64_horner(p, x, Df64(0.0303819478, -3.88715116e-10));
  p = df64_horner(p, x, Df64(0.0446428582, -1.10380216e-9));
  p = df64_horner(p, x, Df64(0.075000003, -2.98002467e-9));
  p = df64_horner(p, x, Df64(0.166666672, -4.96705388e-9));
  return p;
}

// 1.4426950408889634
double float64_log2_e = packDouble2x32(uvec2(0x652b82feu, 0x3ff71547u));
// 0.43429448190325182
double float64_log10_e = packDouble2x32(uvec2(0x1526e50eu, 0x3fdbcb7bu));
// 0.69314718055989033
double float64_ln2_short = packDouble2x32(uvec2(0xfefa3800u, 0x3fe62e42u));
// 5.4979230187083712e-14
double float64_ln2_rest = packDouble2x32(uvec2(0x93c76730u, 0x3d2ef357u));
// 0.30102999566395283
double float64_log10_2_short = packDouble2x32(uvec2(0x509f7800u, 0x3fd34413u));
// 2.8363394551044964e-14
double float64_log10_2_rest = packDouble2x32(uvec2(0x1f12b358u, 0x3d1fef31u));
// 0.69314718055994529 + 2.3190468138462996e-17
Extended_float64 float64_ln2 = Extended_float64(
    packDouble2x32(uvec2(0xfefa39efu, 0x3fe62e42u)),
    packDouble2x32(uvec2(0x3b39803fu, 0x3c7abc9eu)));
// 0.78539816339744828 + 3.061616997868383e-17
Extended_float64 float64_quarter_pi = Extended_float64(
    packDouble2x32(uvec2(0x54442d18u, 0x3fe921fbu)),
    packDouble2x32(uvec2(0x33145c07u, 0x3c81a626u)));
// 0.66666666666666663 + 3.7007434154171883e-17
Extended_float64 float64_two_thirds = Extended_float64(
    packDouble2x32(uvec2(0x55555555u, 0x3fe55555u)),
    packDouble2x32(uvec2(0x55555555u, 0x3c855555u)));
// 1.5707963267948966 + 6.1232339957367648e-17 + 1.0828566739219139e-32
dvec3 float64_half_pi_words = dvec3(
    packDouble2x32(uvec2(0x54442d18u, 0x3ff921fbu)),
    packDouble2x32(uvec2(0x33145c06u, 0x3c91a626u)),
    packDouble2x32(uvec2(0x29024e08u, 0x394c1cd1u)));

// P in exp(x) = 1 + x + x^2 P(x).
double float64_exp_series(double x) {
  double p = 2.0915433598076003e-9lf;
  p = float64_horner(p, x, 2.5106262550879078e-8lf);
  p = float64_horner(p, x, 2.7557271831536131e-7lf);
  p = float64_horner(p, x, 2.7557252863367322e-6lf);
  p = float64_horner(p, x, 2.480158732699005e-5lf);
  p = float64_horner(p, x, 0.00019841269876840357lf);
  p = float64_horner(p, x, 0.0013888888888883332lf);
  p = float64_horner(p, x, 0.0083333333333255512lf);
  p = float64_horner(p, x, 0.041666666666666671lf);
  p = float64_horner(p, x, 0.16666666666666671lf);
  p = float64_horner(p, x, 0.5lf);
  return p;
}

// P in log((1 + s) / (1 - s)) = 2s + 2/3 s^3 + s^5 P(s^2).
double float64_log_series(double x) {
  double p = 0.11725771221811145lf;
  p = float64_horner(p, x, 0.11705988156500907lf);
  p = float64_horner(p, x, 0.13334813971292003lf);
  p = float64_horner(p, x, 0.15384594791762352lf);
  p = float64_horner(p, x, 0.1818181833699257lf);
  p = float64_horner(p, x, 0.22222222221648821lf);
  p = float64_horner(p, x, 0.2857142857142938lf);
  p = float64_horner(p, x, 0.40000000000000002lf);
  return p;
}

// P in sin(x) = x + x^3 P(x^2).
double float64_sin_series(double x) {
  double p = -7.5859013415595353e-13lf;
  p = float64_horner(p, x, 1.6058518030197686e-10lf);
  p = float64_horner(p, x, -2.5052106146148228e-8lf);
  p = float64_horner(p, x, 2.7557319219089081e-6lf);
  p = float64_horner(p, x, -0.0001984126984126474lf);
  p = float64_horner(p, x, 0.0083333333333333315lf);
  p = float64_horner(p, x, -0.16666666666666666lf);
  return p;
}

// P in cos(x) = 1 + x^2 P(x^2).
double float64_cos_series(double x) {
  double p = -1.1366647062986272e-11lf;
  p = float64_horner(p, x, 2.0875863657971255e-9lf);
  p = float64_horner(p, x, -2.7557315419764654e-7lf);
  p = float64_horner(p, x, 2.4801587293268686e-5lf);
  p = float64_horner(p, x, -0.0013888888888880224lf);
  p = float64_horner(p, x, 0.04166666666666663lf);
  p = float64_horner(p, x, -0.5lf);
  return p;
}

// P in atan(x) = x + x^3 P(x^2).
double float64_atan_series(double x) {
  double p = -0.0092157920470898585lf;
  p = float64_horner(p, x, 0.025006503566489507lf);
  p = float64_horner(p, x, -0.038066536720573661lf);
  p = float64_horner(p, x, 0.046280248685701533lf);
  p = float64_horner(p, x, -0.052400995079947131lf);
  p = float64_horner(p, x, 0.058795784295824251lf);
  p = float64_horner(p, x, -0.066664356772359476lf);
  p = float64_horner(p, x, 0.076922947125402846lf);
  p = float64_horner(p, x, -0.090909086203225228lf);
  p = float64_horner(p, x, 0.11111111100917376lf);
  p = float64_horner(p, x, -0.14285714285599188lf);
  p = float64_horner(p, x, 0.19999999999999488lf);
  p = float64_horner(p, x, -0.33333333333333331lf);
  return p;
}

// P in asin(x) = x + x^3 P(x^2).
double float64_asin_series(double x) {
  double p = 0.028757851367421566lf;
  p = float64_horner(p, x, -0.014851887071247204lf);
  p = float64_horner(p, x, 0.017400879442694021lf);
  p = float64_horner(p, x, 0.0054575067186403581lf);
  p = float64_horner(p, x, 0.010322814350185779lf);
  p = float64_horner(p, x, 0.011479177415184906lf);
  p = float64_horner(p, x, 0.013971212973552933lf);
  p = float64_horner(p, x, 0.017352392720869973lf);
  p = float64_horner(p, x, 0.022372172942149889lf);
  p = float64_horner(p, x, 0.030381944138531247lf);
  p = float64_horner(p, x, 0.044642857146355429lf);
  p = float64_horner(p, x, 0.074999999999984329lf);
  p = float64_horner(p, x, 0.16666666666666669lf);
  return p;
}
