package num

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestParseBytes(t *testing.T) {
	for text, want := range map[string]int64{"0": 0, "7b": 7, "2k": 2000, "2KB": 2048, "3mb": 3 << 20, "4G": 4e9} {
		got, ok := ParseBytes(text)
		assert.True(t, ok, text)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"", "mb", "-1", "1.5gb", "1 mb", "1tb", "9223372036854775808", "9000000000gb"} {
		_, ok := ParseBytes(text)
		assert.False(t, ok, text)
	}
}
