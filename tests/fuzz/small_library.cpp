// A seed with what only a compiler makes: code, unwinding tables and an initializer.

extern float factor();

extern "C" {
float scale = factor();

float scaled(float value) {
    return value * scale + 1;
}
}
