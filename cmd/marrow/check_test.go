package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/aof"
	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/internal/vfs"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/rdb"
)

const (
	manifestPath = "appendonlydir/appendonly.aof.manifest"
	basePath     = "appendonlydir/appendonly.aof.1.base.rdb"
	firstPath    = "appendonlydir/appendonly.aof.1.incr.aof"
	secondPath   = "appendonlydir/appendonly.aof.2.incr.aof"
)

// A tree is files by their paths.
type tree map[string]string

func (files tree) write(t *testing.T) (dir string) {
	dir = t.TempDir()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o400))
	}
	return dir
}

func readTree(t *testing.T, root string) tree {
	files := tree{}
	require.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		files[filepath.ToSlash(strings.TrimPrefix(path, root+string(filepath.Separator)))] = string(text)
		return err
	}))
	return files
}

func logOf(t *testing.T, commands ...string) string {
	path := filepath.Join(t.TempDir(), "log")
	f, err := vfs.OS{}.Create(path)
	require.NoError(t, err)
	log := aof.NewLog(unsynced{f}, aof.End{}, aof.No)
	for _, line := range commands {
		args := strings.Fields(line)
		unit := fmt.Appendf(nil, "*%d\r\n", len(args))
		for _, arg := range args {
			unit = fmt.Appendf(unit, "$%d\r\n%s\r\n", len(arg), arg)
		}
		log.Append(unit, 1, 1)
	}
	require.NoError(t, log.Close())
	return readTree(t, filepath.Dir(path))["log"]
}

type unsynced struct{ vfs.Writer }

func (unsynced) Sync() error { return nil }

func sampleFolder(t *testing.T) tree {
	var base bytes.Buffer
	w, err := rdb.NewWriter(&base, rdb.WriteOptions{})
	require.NoError(t, err)
	require.NoError(t, w.Write(rdb.Entry{Key: "saved", Value: object.NewString("value")}))
	require.NoError(t, w.Write(rdb.Entry{Key: "old", Value: object.NewString("v"), ExpireAt: time.Unix(1, 0)}))
	require.NoError(t, w.Close())
	return tree{
		manifestPath: "#kept\nfile appendonly.aof.1.base.rdb seq 1 type b\n" +
			"file appendonly.aof.1.incr.aof seq 1 type i\nfile appendonly.aof.2.incr.aof seq 2 type i\n",
		basePath:   base.String(),
		firstPath:  logOf(t, "SET a 1", "RPUSH list item", "SET b 2"),
		secondPath: logOf(t, "HSET h f v", "SET c 3"),
	}
}

// checks runs the command, and returns its report with single spaces.
func checks(t *testing.T, want status, args ...string) string {
	t.Helper()
	code, stdout, stderr := marrow("", append([]string{"check"}, args...)...)
	require.Equal(t, int(want), code, "%s%s", stdout, stderr)
	require.Equal(t, code == exitFailure || code == exitUsage, stderr != "", stderr)
	assert.NotContains(t, stdout+stderr, "\x1b")
	return strings.Join(strings.Fields(stdout+stderr), " ")
}

func TestCheckTakesEveryShape(t *testing.T) {
	files := sampleFolder(t)
	dir := files.write(t)
	const all = "units 5, of which 0 have no checksum keys 6, and 1 that have expired db 0 1 string db 1 1 hash, 1 list, 3 string sound"
	for path, want := range map[string]string{
		".": all, "appendonlydir": all, manifestPath: all,
		basePath:   "keys 1, and 1 that have expired db 0 1 string sound",
		secondPath: "units 2, of which 0 have no checksum keys 2, and 0 that have expired db 1 1 hash, 1 string sound",
	} {
		assert.Contains(t, checks(t, 0, filepath.Join(dir, path)), want)
		dest := filepath.Join(t.TempDir(), "copy")
		assert.NotContains(t, checks(t, 0, filepath.Join(dir, path), "--repair", dest), "left out")
		assert.Contains(t, checks(t, 0, dest), want)
	}
	assert.Equal(t, files, readTree(t, dir))
}

func TestCheckRepairsTheLongestPrefix(t *testing.T) {
	sound := sampleFolder(t)
	first, second := sound[firstPath], sound[secondPath]
	push, lastSet := strings.Index(first[1:], "#")+1, strings.LastIndex(first, "#")
	wrongType := logOf(t, "HSET h f v", "INCR h", "SET c 3")
	for name, c := range map[string]struct {
		change tree // the empty string removes a file
		status status
		says   string
		kept   tree // the empty string: the file is left out
		keys   int
	}{
		"torn tail": {
			tree{secondPath: second + "#m1 12"}, 0, fmt.Sprintf("from offset %d: 6 bytes", len(second)),
			tree{secondPath: second}, 6,
		},
		"flipped byte": {
			tree{firstPath: strings.Replace(first, "item", "iten", 1)}, exitDamaged, fmt.Sprintf("damaged at offset %d", push),
			tree{firstPath: first[:push], secondPath: ""}, 2,
		},
		"short increment": {
			tree{firstPath: first[:len(first)-1]}, exitDamaged, "cut short",
			tree{firstPath: first[:lastSet], secondPath: ""}, 3,
		},
		"missing increment": {tree{firstPath: ""}, exitDamaged, "is missing", tree{secondPath: ""}, 1},
		"failing command": {
			tree{secondPath: wrongType}, exitDamaged, "WRONGTYPE",
			tree{secondPath: wrongType[:strings.Index(wrongType[1:], "#")+1]}, 5,
		},
		"unlisted increment": {
			tree{"appendonlydir/appendonly.aof.3.incr.aof": second}, exitDamaged, "is newer",
			tree{"appendonlydir/appendonly.aof.3.incr.aof": ""}, 6,
		},
		"bad start of a log without a base": {
			tree{manifestPath: "#kept\nfile appendonly.aof.1.incr.aof seq 1 type i\n", basePath: "", secondPath: "", firstPath: "x" + first[1:]},
			exitDamaged, "at offset 0", tree{firstPath: ""}, 0,
		},
		"bad base beside a dump": {
			tree{basePath: strings.Replace(sound[basePath], "value", "valve", 1), "dump.rdb": sound[basePath]}, exitDamaged, "checksum",
			tree{basePath: "", firstPath: "", secondPath: "", "dump.rdb": sound[basePath]}, 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			files := maps.Clone(sound)
			maps.Copy(files, c.change)
			maps.DeleteFunc(files, func(_, text string) bool { return text == "" })
			dir, dest := files.write(t), filepath.Join(t.TempDir(), "copy")
			assert.Contains(t, checks(t, c.status, dir), c.says)

			report := checks(t, 0, dir, "--repair", dest)
			assert.Contains(t, report, c.says)
			copied := readTree(t, dest)
			for path, text := range c.kept {
				assert.Equal(t, text, copied[path], path)
				if lost := len(files[path]) - len(text); lost > 0 {
					assert.Contains(t, report, fmt.Sprintf("left out %q from offset %d: %d bytes", filepath.FromSlash(path), len(text), lost))
				}
			}
			if manifest, ok := copied[manifestPath]; ok {
				assert.Contains(t, manifest, "#kept\n")
			}
			again := checks(t, 0, dest)
			assert.Contains(t, again, fmt.Sprintf("keys %d,", c.keys))
			assert.NotContains(t, again, "torn")
			assert.Equal(t, files, readTree(t, dir))
		})
	}
}

func TestCheckWritesNoCopyWithoutAConsistentPart(t *testing.T) {
	sound := sampleFolder(t)
	noManifest, badManifest := maps.Clone(sound), maps.Clone(sound)
	delete(noManifest, manifestPath)
	badManifest[manifestPath] = "file ../\x1b[2J seq 1 type b\n"
	for _, files := range []tree{noManifest, badManifest, {"dump.rdb": sound[basePath][:30]}, {"dump.rdb": ""}} {
		dir, out := files.write(t), t.TempDir()
		checks(t, exitDamaged, dir)
		assert.Contains(t, checks(t, exitDamaged, dir, "--repair", filepath.Join(out, "copy")), "no copy was written")
		checks(t, exitDamaged, dir, "--export", filepath.Join(out, "copy"))
		assert.Empty(t, readTree(t, out))
	}
	assert.Contains(t, checks(t, exitDamaged, filepath.Join(tree{"notes": "# Notes\nbuy milk\n"}.write(t), "notes")), "neither")
}

func TestCheckRefusals(t *testing.T) {
	files := sampleFolder(t)
	dir, out := files.write(t), tree{"taken": "text"}.write(t)
	require.NoError(t, os.Symlink(dir, filepath.Join(out, "link")))
	for _, flag := range []string{"--repair", "--export"} {
		assert.Contains(t, checks(t, exitFailure, dir, flag, filepath.Join(out, "taken")), "exists")
		assert.Contains(t, checks(t, exitFailure, dir, flag, filepath.Join(out, "link", "appendonlydir", "new")), "is inside")
		assert.Contains(t, checks(t, exitFailure, filepath.Join(dir, manifestPath), flag, filepath.Join(dir, "appendonlydir", "new")), "is inside")
		checks(t, exitUsage, dir, flag, "")
	}
	checks(t, exitFailure, filepath.Join(dir, "\x1b[2J"))
	assert.Contains(t, checks(t, exitFailure, t.TempDir()), "there is no dump.rdb")
	checks(t, exitUsage)
	checks(t, exitUsage, dir, "--rdb-version", "10")
	checks(t, exitUsage, dir, "--export", filepath.Join(out, "new"), "--rdb-version", "3")
	assert.Equal(t, files, readTree(t, dir))
}

func TestCheckExports(t *testing.T) {
	const function = "*3\r\n$8\r\nFUNCTION\r\n$4\r\nLOAD\r\n$1\r\nx\r\n"
	dir := tree{"appendonly.aof": logOf(t, "SET a 1", "BF.ADD \x1b[2J x", "HSET h f v") + function}.write(t)
	assert.Contains(t, checks(t, exitUnsupported, dir), "cannot hold")

	out := t.TempDir()
	assert.Contains(t, checks(t, 0, dir, "--export", filepath.Join(out, "ours.rdb")), "left out")
	assert.Contains(t, checks(t, 0, filepath.Join(out, "ours.rdb")), "keys 3,")

	report := checks(t, 0, dir, "--export", filepath.Join(out, "old.rdb"), "--rdb-version", "10")
	assert.Contains(t, report, `left out the filter at key "\x1b[2J"`)
	assert.Contains(t, checks(t, 0, filepath.Join(out, "old.rdb")), "db 1 1 hash, 1 string")
	assert.Equal(t, "REDIS0010", readTree(t, out)["old.rdb"][:9])

	dir = tree{"appendonly.aof": logOf(t, "HSET h f v", "HPEXPIREAT h 99999999999999 FIELDS 1 f")}.write(t)
	assert.Contains(t, checks(t, exitFailure, dir, "--export", filepath.Join(out, "no.rdb"), "--rdb-version", "10"), `key "h"`)
	assert.Len(t, readTree(t, out), 2)
}

func TestCheckNamesWhatMarrowCannotHold(t *testing.T) {
	assert.Contains(t, checks(t, exitUnsupported, testenv.Data(t, "rdb/function.rdb")), "function library")
}

func TestCheckAFolderThatRedisIsRewriting(t *testing.T) {
	ctx, server := t.Context(), testenv.Redis(t)
	dir := server.ConfigGet(ctx, "dir").Val()["dir"]
	require.NoError(t, server.ConfigSet(ctx, "hz", "500").Err())
	require.NoError(t, server.ConfigSet(ctx, "appendfsync", "no").Err()) // or a slow fsync puts off writes that have had their reply
	require.NoError(t, server.ConfigSet(ctx, "appendonly", "yes").Err())
	require.Eventually(t, func() bool {
		_, err := os.Stat(filepath.Join(dir, manifestPath))
		return err == nil
	}, 30*time.Second, time.Millisecond)
	for i := range 40 {
		require.NoError(t, server.Set(ctx, fmt.Sprint(i), "v", 0).Err())
		server.BgRewriteAOF(ctx) // one may be running
		assert.Contains(t, checks(t, 0, dir), fmt.Sprintf("keys %d,", i+1))
	}
}
