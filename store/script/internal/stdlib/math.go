package stdlib

import (
	"math"
	"math/rand/v2"

	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/store/script/internal/vm"
)

func mathLibrary() *lua.LTable {
	fields := vm.Fields{
		"huge":       lua.LNumber(math.Inf(1)),
		"pi":         lua.LNumber(math.Pi),
		"frexp":      vm.Function(frexp),
		"ldexp":      vm.Function(func(c vm.Call) int { return c.Return(lua.LNumber(math.Ldexp(c.Number(1), c.Int(2)))) }),
		"max":        extreme(func(candidate, best float64) bool { return candidate > best }),
		"min":        extreme(func(candidate, best float64) bool { return candidate < best }),
		"modf":       vm.Function(modf),
		"random":     vm.Function(random),
		"randomseed": vm.Function(func(c vm.Call) int { vm.Local[generator](c.VM).seed(uint32(c.Int(1))); return 0 }),
	}
	const radiansPerDegree = math.Pi / 180
	for name, f := range map[string]func(float64) float64{
		"abs": math.Abs, "ceil": math.Ceil, "floor": math.Floor, "sqrt": math.Sqrt,
		"exp": math.Exp, "log": math.Log, "log10": log10,
		"acos": math.Acos, "asin": math.Asin, "atan": math.Atan,
		"cos": math.Cos, "sin": math.Sin, "tan": math.Tan,
		"cosh": math.Cosh, "sinh": math.Sinh, "tanh": math.Tanh,
		"deg": func(x float64) float64 { return x / radiansPerDegree },
		"rad": func(x float64) float64 { return x * radiansPerDegree },
	} {
		fields[name] = vm.Function(func(c vm.Call) int { return c.Return(vm.Number(f(c.Number(1)))) })
	}
	for name, f := range map[string]func(x, y float64) float64{
		"atan2": math.Atan2, "fmod": math.Mod, "mod": math.Mod, "pow": math.Pow,
	} {
		fields[name] = vm.Function(func(c vm.Call) int { return c.Return(vm.Number(f(c.Number(1), c.Number(2)))) })
	}
	return vm.Freeze(fields)
}

// log10 is exact for powers of ten, as C's is and Go's is not.
func log10(x float64) float64 {
	y := math.Log10(x)
	if n := math.Round(y); math.Abs(n) < 309 && math.Pow10(int(n)) == x {
		return n
	}
	return y
}

func frexp(c vm.Call) int {
	fraction, exponent := math.Frexp(c.Number(1))
	return c.Return(lua.LNumber(fraction), vm.Int(exponent))
}

func modf(c vm.Call) int {
	whole, fraction := math.Modf(c.Number(1))
	if math.IsInf(whole, 0) {
		fraction = math.Copysign(0, whole)
	}
	return c.Return(lua.LNumber(whole), lua.LNumber(fraction))
}

func extreme(beats func(candidate, best float64) bool) lua.LValue {
	return vm.Function(func(c vm.Call) int {
		best := c.Number(1)
		for i := 2; i <= c.N; i++ {
			if candidate := c.Number(i); beats(candidate, best) {
				best = candidate
			}
		}
		return c.Return(vm.Number(best))
	})
}

// A generator is POSIX's lrand48, so that a seed gives the numbers that it gives in Redis.
type generator struct {
	state  uint64
	seeded bool
}

func (g *generator) seed(n uint32) { *g = generator{uint64(n)<<16 | 0x330e, true} }

func (g *generator) fraction() float64 {
	if !g.seeded {
		*g = generator{rand.Uint64(), true}
	}
	g.state = (g.state*0x5deece66d + 0xb) & (1<<48 - 1)
	return float64(g.state>>17%math.MaxInt32) / math.MaxInt32
}

func random(c vm.Call) int {
	fraction := vm.Local[generator](c.VM).fraction()
	low := 1
	switch c.N {
	case 0:
		return c.Return(lua.LNumber(fraction))
	case 1:
	case 2:
		low = c.Int(1)
	default:
		c.Fail("wrong number of arguments")
	}
	high := c.Int(c.N)
	c.Check(low <= high, c.N, "interval is empty")
	return c.Return(vm.Number(math.Floor(fraction*(float64(high)-float64(low)+1)) + float64(low)))
}
