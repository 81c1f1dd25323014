package explain

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/marrow/marrow/bloom"
	"github.com/marrow/marrow/inspect"
)

const bloomRate = 0.01

func teachBloom(l *Lesson) error {
	const capacity = 5000
	keys, strangers := numbered("user:", 4*capacity), numbered("guest:", 30_000)
	if err := bloomBits(l, keys[:70], strangers); err != nil {
		return err
	}
	if err := bloomRates(l.step("A lower rate costs a few more bits"), keys[:capacity], strangers); err != nil {
		return err
	}
	l.Redis = "RedisBloom spreads a key's bits over the whole filter. marrow keeps them in one cache line, which makes a lookup faster " +
		"for slightly more bits. Neither can load the other's filters."
	return bloomOverfull(l.step("Past its capacity the promise is void"), capacity, keys, strangers)
}

func bitsOf(f *bloom.Filter) (set, all int) {
	words := f.Layout().Words
	for _, word := range words {
		set += bits.OnesCount64(word)
	}
	return set, 64 * len(words)
}

func bloomBits(l *Lesson, keys, strangers []string) error {
	f, err := bloom.New(len(keys), bloomRate)
	if err != nil {
		return err
	}
	draw := func() inspect.Picture { return inspect.Bloom(f) }
	s := l.step("A key sets a few bits")
	s.watch(draw, func() { f.Add(keys[0]) })
	perKey, all := bitsOf(f)
	s.Notice = english.Sprintf("This filter has %d bits, for %d keys. The hash of %s picks a block and sets %d bits there, one in each word; "+
		"the key itself is not kept.", all, len(keys), keys[0], perKey)
	s.measure(cost("Bits set", whole, perKey))

	for _, key := range keys {
		f.Add(key)
	}
	s = l.step("Other keys' bits can vouch for a stranger")
	s.show(draw())
	set, _ := bitsOf(f)
	impostor := slices.IndexFunc(strangers, f.Contains)
	if impostor < 0 {
		return errors.New("no stranger is claimed")
	}
	s.Notice = english.Sprintf("With all %d keys in, %.0f%% of the bits are set. One clear bit proves that a key is absent, "+
		"but %s was never added and finds all of its bits set.", len(keys), 100*ratio(set, all), strangers[impostor])
	s.measure(cost("False negatives", whole, len(keys)-countIf(keys, f.Contains)), cost("False positives", percent, claimed(f.Contains, strangers)))
	return nil
}

func claimed(contains func(string) bool, strangers []string) float64 {
	return ratio(countIf(strangers, contains), len(strangers))
}

func bloomRates(s *Step, keys, strangers []string) error {
	for _, rate := range []float64{10 * bloomRate, bloomRate, bloomRate / 10} {
		f, err := bloom.New(len(keys), rate)
		if err != nil {
			return err
		}
		elapsed := timeEach(keys, func(key string) { f.Add(key) })
		_, all := bitsOf(f)
		s.compare(english.Sprintf("Asked for %g%%", 100*rate), cost("False positives", percent, claimed(f.Contains, strangers)),
			cost("Bits a key", tenths, ratio(all, len(keys))), cost("Time to add", nanos, elapsed))
	}
	s.Notice = english.Sprintf("Each filter holds %d keys, and is asked about %d others. The bits a key follow from the rate alone, however long the keys are.",
		len(keys), len(strangers))
	return nil
}

func bloomOverfull(s *Step, capacity int, keys, strangers []string) error {
	fixed, err := bloom.New(capacity, bloomRate)
	if err != nil {
		return err
	}
	scalable, err := bloom.NewScalable(capacity, bloomRate)
	if err != nil {
		return err
	}
	rates := inspect.Bars{Caption: "False positives of a filter of fixed size"}
	for i, key := range keys {
		fixed.Add(key)
		if scalable.Add(key); (i+1)%capacity == 0 {
			rates.Bars = append(rates.Bars, bar(english.Sprintf("%d keys", i+1), claimed(fixed.Contains, strangers), percent))
		}
	}
	s.show(picture("", rates))
	s.compare("Fixed", cost("False positives", percent, rates.Bars[len(rates.Bars)-1].Value), cost("Bytes held", whole, fixed.MemoryUsage()))
	s.compare("Scalable", cost("False positives", percent, claimed(scalable.Contains, strangers)), cost("Bytes held", whole, scalable.MemoryUsage()))
	s.Notice = english.Sprintf("A filter made for %d keys at %g%% takes %d without complaint, and stops being useful. "+
		"A scalable one, as BF.ADD makes, keeps its rate by growing to %d stages.", capacity, 100*bloomRate, len(keys), scalable.Stages())
	return nil
}
