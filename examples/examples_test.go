package examples_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/examples/internal/demo"
)

func TestEachPrintsWhatItsCommentPromises(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the compiler")
	}
	dependOnSources(t)
	var names []string
	for _, name := range examples(t) {
		if _, err := os.Stat(filepath.Join(name, "go.mod")); err != nil { // a module has its own test
			names = append(names, name)
		}
	}
	program := linkTogether(t, names)

	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			want := demo.Promised(read(t, filepath.Join(name, "main.go")))
			require.NotEmpty(t, want, "the opening comment has no Output")

			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			got, err := exec.CommandContext(ctx, program, name).CombinedOutput()
			assert.NoError(t, err)
			assert.Equal(t, want, string(got))
		})
	}
}

func TestEachIsInTheTable(t *testing.T) {
	table := read(t, "README.md")
	for _, name := range examples(t) {
		assert.Contains(t, table, fmt.Sprintf("| [%s](%[1]s) |", name))
	}
}

func examples(t *testing.T) (names []string) {
	mains, err := filepath.Glob("*/main.go")
	require.NoError(t, err)
	require.NotEmpty(t, mains)
	for _, path := range mains {
		names = append(names, filepath.Dir(path))
	}
	return names
}

// linkTogether builds one program that runs the example named by its argument, because linking
// is most of the cost. An overlay shows the compiler each example as a package that exports its main.
func linkTogether(t *testing.T, names []string) (program string) {
	dir := t.TempDir()
	write := func(name, text string) string {
		path := filepath.Join(dir, name)
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		return path
	}

	replace := map[string]string{}
	var imports, cases bytes.Buffer
	for _, name := range names {
		files, err := filepath.Glob(filepath.Join(name, "*.go"))
		require.NoError(t, err)
		for _, path := range files {
			text := strings.Replace(read(t, path), "package main", "package "+name, 1)
			if filepath.Base(path) == "main.go" {
				text += "\nfunc Main() { main() }\n"
			}
			replace[path] = write(name+"-"+filepath.Base(path), text)
		}
		fmt.Fprintf(&imports, "import %q\n", "github.com/marrow/marrow/examples/"+name)
		fmt.Fprintf(&cases, "case %q: %[1]s.Main()\n", name)
	}
	overlay, err := json.Marshal(struct{ Replace map[string]string }{replace})
	require.NoError(t, err)
	all := fmt.Sprintf("package main\nimport \"os\"\n%sfunc main() { switch os.Args[1] {\n%s} }\n", &imports, &cases)

	program = filepath.Join(dir, "all.exe")
	args := append([]string{"build", "-ldflags=-s -w", "-overlay", write("overlay.json", string(overlay)), "-o", program}, ownFlags()...)
	out, err := exec.CommandContext(t.Context(), "go", append(args, write("all.go", all))...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return program
}

// ownFlags returns the -race and -tags that this test was built with.
func ownFlags() (flags []string) {
	info, _ := debug.ReadBuildInfo()
	for _, s := range info.Settings {
		if s.Key == "-race" || s.Key == "-tags" {
			flags = append(flags, s.Key+"="+s.Value)
		}
	}
	return flags
}

// dependOnSources lists the module's folders. That makes go test drop its cached result when the
// library changes, which this test does not import.
func dependOnSources(t *testing.T) {
	require.NoError(t, fs.WalkDir(os.DirFS(".."), ".", func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() && path != "." && (d.Name()[0] == '.' || d.Name() == "testdata") {
			return fs.SkipDir
		}
		return err
	}))
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}
