package object

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/listpack"
)

func TestLoadRefusesAnEncodingThatIsNotTheTypes(t *testing.T) {
	packed := listpack.New("a", "1").Bytes()
	for encoding, want := range map[Encoding]error{Listpack: nil, Hashtable: errEncoding} {
		_, list := LoadList(nil, encoding, packed)
		_, hash := LoadHash(nil, encoding, packed)
		_, set := LoadSet(nil, encoding, packed)
		_, sorted := LoadZSet(nil, encoding, packed)
		require.Equal(t, []error{want, want, want, want}, []error{list, hash, set, sorted})
	}
}
