package bench

import (
	"testing"
	"time"
)

// A trial is one side of a case.
type trial struct {
	side    string
	turn    func(c commandCase) // runs one cycle
	measure func(c commandCase, length time.Duration, turns int, weigh bool) figures
}

func (p *contender) trial(side string) trial {
	return trial{
		side,
		func(c commandCase) { p.run.cycle(c, p.serial, 0, new(stopwatch)) },
		func(c commandCase, length time.Duration, _ int, weigh bool) figures {
			return p.measure(c, length, weigh)
		},
	}
}

func (r *redisSide) trial() trial {
	return trial{
		"redis",
		func(c commandCase) { r.pipeline(c, 1) },
		func(c commandCase, length time.Duration, turns int, _ bool) figures {
			return r.measure(c, 3*length, turns) // most of its time goes on the socket
		},
	}
}

// race times a case on each side. A first call shows how many more the case can afford.
func race(c commandCase, trials []trial, budget time.Duration) []figures {
	rounds, length := pace(5, 3*time.Millisecond)
	single, start := c, time.Now()
	single.batch = 1
	var first []figures
	for _, t := range trials {
		first = append(first, t.measure(single, 0, 1, true))
	}
	took := time.Since(start)
	// Being held up does not make a case slow, so a call must itself have taken long.
	slow := took > 20*length && slowestTurn(single, trials, first) > length
	calls := 1
	switch {
	case slow && (took > budget || testing.Short()):
		return first
	case slow && 3*took > budget:
		rounds = 1
	case slow:
		rounds = min(rounds, 3)
	default:
		calls = min(max(int(length/slowestTurn(single, trials, nil)), 1), 8*largestBatch)
	}
	c.batch = min(c.batch, calls)
	var contenders []func() figures
	for _, t := range trials {
		if !slow {
			t.measure(c, length/6, 1, true) // to warm up, and to learn what a call allocates
		}
		contenders = append(contenders, func() figures { return t.measure(c, length, calls/c.batch, slow) })
	}
	return interleave(rounds, contenders...)
}

// slowestTurn returns about how long a cycle takes on the slowest side. It runs none if the first figures are plainly slow.
func slowestTurn(c commandCase, trials []trial, first []figures) time.Duration {
	const plainlySlow = 30 * time.Millisecond
	for _, f := range first {
		if took := time.Duration(f["ns/op"]); took > plainlySlow {
			return took
		}
	}
	slowest := time.Duration(1)
	for _, t := range trials {
		least := time.Hour
		for range 3 {
			start := time.Now()
			t.turn(c)
			if least = min(least, time.Since(start)); least > plainlySlow {
				return least
			}
		}
		slowest = max(slowest, least)
	}
	return slowest
}
