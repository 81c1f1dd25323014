package command

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLookupTakesAnyCaseAndNothingElse(t *testing.T) {
	table := newTable(builtinGroups())
	byName := map[string]*Spec{}
	for _, spec := range table.specs {
		byName[spec.Name] = spec
	}
	for _, spec := range table.specs {
		words := strings.Split(spec.Name, "|")
		require.Same(t, spec, table.lookup(words))
		last := words[len(words)-1]
		for i := range 8 * len(last) { // each bit of each byte
			changed := []byte(last)
			changed[i/8] ^= 1 << (i % 8)
			args := append(slices.Clone(words[:len(words)-1]), string(changed))
			if want := byName[strings.ToLower(strings.Join(args, "|"))]; table.lookup(args) != want {
				t.Errorf("%q finds the wrong command", args)
			}
		}
	}
	require.Nil(t, table.lookup(nil))
	require.Nil(t, table.lookup([]string{""}))
	require.Nil(t, table.lookup([]string{"config", "ping"}))
}
