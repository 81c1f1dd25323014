package command

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/marrow/marrow/hll"
	"github.com/marrow/marrow/store"
)

func pfDebug(c *Call) Reply {
	action, key := c.Args[1], c.Args[2]
	if is(action, "SIMD") {
		if !is(key, "ON") && !is(key, "OFF") {
			return Errorf("ERR Argument must be ON or OFF")
		}
		return Status("disabled") // there are no vector instructions to turn on
	}
	data, err := c.DB.AppendGet(nil, key)
	if errors.Is(err, store.ErrNotFound) {
		return Errorf("ERR The specified key does not exist")
	} else if err != nil {
		return Fail(err)
	}
	switch p, err := hll.Load(data); {
	case err != nil:
		return unlessHLL(store.ErrNotHLL, Reply{})
	case is(action, "ENCODING") && p.Dense():
		return Status("dense")
	case is(action, "ENCODING"):
		return Status("sparse")
	case is(action, "DECODE"):
		return pfDecode(p)
	case is(action, "TODENSE"):
		converted, err := c.DB.PFToDense(key)
		return unlessHLL(err, Int(oneIf(converted)))
	case is(action, "GETREG"):
		var all hll.Union
		if all.Add(p) != nil {
			return errCorruptHLL
		}
		_, err := c.DB.PFToDense(key) // as in Redis
		return unlessHLL(err, arrayOf(all.Registers(), func(value uint8) Reply { return Int(int64(value)) }))
	}
	return Errorf("ERR Unknown PFDEBUG subcommand '%s'", cText(action))
}

func pfDecode(p hll.Packed) Reply {
	switch {
	case p.Dense():
		return Errorf("ERR HLL encoding is not sparse")
	case len(p) > hll.MaxSize:
		return errCorruptHLL
	}
	var ops []string
	for op := range p.Ops() {
		switch {
		case op.Value > 0:
			ops = append(ops, fmt.Sprintf("v:%d,%d", op.Value, op.Registers))
		case op.Size == 1:
			ops = append(ops, fmt.Sprint("z:", op.Registers))
		default:
			ops = append(ops, fmt.Sprint("Z:", op.Registers))
		}
	}
	return Bulk(strings.Join(ops, " "))
}

// pfSelfTest checks that the two forms in package hll agree, and count to within six standard errors.
func pfSelfTest(*Call) Reply {
	const maxSparse, tolerance = 3000, 6 * 0.0081
	sketch, packed := hll.New(), hll.NewPacked(nil)
	for n, checkpoint := 1, 1; n <= 100_000; n++ {
		item := strconv.Itoa(n)
		sketch.Add(item)
		var err error
		if packed, _, err = packed.Add(maxSparse, item); err != nil {
			return errCorruptHLL
		}
		if n == checkpoint {
			count, err := packed.Count()
			if err != nil || !slices.Equal(sketch.Bytes(), packed) || math.Abs(float64(count)/float64(n)-1) > tolerance {
				return Errorf("ERR TESTFAILED at %d items, counted as %d", n, count)
			}
			checkpoint *= 10
		}
	}
	return OK()
}
