package vec

import (
	"math"
	"testing"
)

func init() {
	for name, kernel := range map[string]func(dst, a []float32){"Exp": Exp, "Tanh": Tanh, "LogCosh": LogCosh} {
		kernels[name] = func(m maker) []float32 {
			a := m.between(-8, 8)
			a[0] *= 100
			return m.into(func(d []float32) { kernel(d, a) })
		}
	}
	kernels["FourDots"] = func(m maker) []float32 {
		a := guarded[float64](m.t, 4*m.n)
		for i := range a {
			a[i] = m.Float64()
		}
		var halves []float32
		for _, dot := range FourDots(a[3*m.n:], a, m.n) {
			halves = append(halves, float32(dot), float32(dot-float64(float32(dot))))
		}
		return halves
	}
}

func TestFunctionsMatchMath(t *testing.T) {
	var a []float32
	for x := -30.0; x < 30; x += 0.0037 {
		a = append(a, float32(x))
	}
	exps, tanhs, logCoshes := make([]float32, len(a)), make([]float32, len(a)), make([]float32, len(a))
	Exp(exps, a)
	Tanh(tanhs, a)
	LogCosh(logCoshes, a)
	for i := range a {
		x := float64(a[i])
		slack := 3e-7 + 6e-8*math.Abs(x)
		if math.Abs(float64(exps[i])/math.Exp(x)-1) > slack ||
			math.Abs(float64(tanhs[i])-math.Tanh(x)) > 3e-7 ||
			math.Abs(float64(logCoshes[i])-math.Log(math.Cosh(x))) > slack {
			t.Fatalf("at %g: exp %g, tanh %g, log cosh %g", x, exps[i], tanhs[i], logCoshes[i])
		}
	}
}
