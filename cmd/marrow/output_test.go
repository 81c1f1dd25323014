//go:build unix

package main

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func contentOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func TestOutputHasTheUsualModeOrItsOldOne(t *testing.T) {
	t.Chdir(t.TempDir())
	defer syscall.Umask(syscall.Umask(0o027))
	require.NoError(t, os.WriteFile("old.html", []byte("old"), 0o600))
	for path, want := range map[string]os.FileMode{"new.html": 0o640, "old.html": 0o600} {
		code, _, stderr := marrow(twoCarts, "report", "-", "--html", path)
		require.Zero(t, code, stderr)
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Equal(t, want, info.Mode())
		assert.Contains(t, contentOf(t, path), "</html>")
	}
}

func TestOutputGoesThroughLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.Symlink("target", "link"))
	for range 2 { // to no file, and then to a page
		code, _, stderr := marrow(twoCarts, "report", "-", "--html", "link")
		require.Zero(t, code, stderr)
		assert.Equal(t, 1, strings.Count(contentOf(t, "target"), "</html>"))
		_, err := os.Readlink("link")
		require.NoError(t, err)
	}
	code, _, stderr := marrow(twoCarts, "report", "-", "--html", os.DevNull)
	assert.Zero(t, code, stderr)
}

func TestOutputKeepsWhatStandardOutputHas(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("log", []byte("earlier\n"), 0o600))
	log, err := os.OpenFile("log", os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(t, err)
	defer func() { _ = log.Close() }()
	root := newRootCommand()
	root.SetArgs([]string{"replay", "-", "--plot", "log", "-c", "1"})
	root.SetIn(strings.NewReader("a\n"))
	root.SetOut(log)
	require.NoError(t, root.Execute())
	assert.Regexp(t, `(?s)^earlier\n.*HIT RATIO.*</svg>`, contentOf(t, "log"))
}

func TestOutputSparesOtherFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	refused := map[string]string{"a.rdb": "other than a page"}
	if os.Geteuid() != 0 {
		refused["kept.html"] = "permission denied"
	}
	for path, cause := range refused {
		require.NoError(t, os.WriteFile(path, []byte(twoCarts), 0o400))
		code, _, stderr := marrow(twoCarts, "report", "--html", path, "-")
		assert.NotZero(t, code)
		assert.Contains(t, stderr, cause)
		assert.Equal(t, twoCarts, contentOf(t, path))
	}
}

func TestFileNamesStayText(t *testing.T) {
	t.Chdir(t.TempDir())
	const name = "a\x1b[2J"
	for range 2 { // while it is missing, and then with a trace in it
		for _, command := range []string{"replay", "report", "shell", "check"} {
			_, stdout, stderr := marrow("", command, name)
			assert.Contains(t, stdout+stderr, `a\x1b[2J`, command)
			assert.NotContains(t, stdout+stderr, "\x1b", command)
		}
		require.NoError(t, os.WriteFile(name, []byte("key\n"), 0o600))
	}
}
