package main

import (
	_ "embed"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/examples/internal/demo"
)

//go:embed main.go
var source string

func TestPrintsWhatItsCommentPromises(t *testing.T) {
	out, err := os.Create(filepath.Join(t.TempDir(), "out"))
	require.NoError(t, err)
	stdout := os.Stdout
	os.Stdout = out
	main()
	os.Stdout = stdout
	require.NoError(t, out.Close())

	got, err := os.ReadFile(out.Name())
	require.NoError(t, err)
	require.NotEmpty(t, got)
	require.Equal(t, demo.Promised(source), string(got))
}
