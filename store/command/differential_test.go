package command_test

// These tests compare marrow with Redis 8.8. Each file testdata/grammar/GROUP.txt describes
// the calls of some commands, in the language that `go doc ./internal/difftest` gives.
//
//	go test ./store/command -run 'Differential/^zset$' -episodes 500 -all   one mismatch of each kind
//	go test ./store/command -run 'Differential/^zset$' -episodes 1 -seed 77 one episode again
//	go test ./store/command -run 'Differential/^zset$' -record              write its transcript
//	go test ./store/command -run 'Transcripts/^zset$'                       replay that, without Redis
//	go test ./store/command -run 'Specs/^zset$'                             flags, arities and keys

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/difftest"
	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store/command"
)

var (
	firstSeed      = flag.Uint64("seed", 0, "the seed of the differential test's first episode")
	episodeCount   = flag.Int("episodes", 8, "how many episodes of 60 calls to run for each grammar")
	allMismatches  = flag.Bool("all", false, "go on after a mismatch, and report one of each kind")
	recordEpisodes = flag.Bool("record", false, "write the transcripts of the grammars that pass")
)

// filesIn returns the paths in a folder of testdata, by the name of their group.
func filesIn(t *testing.T, folder string) map[string]string {
	paths, err := filepath.Glob(filepath.Join("testdata", folder, "*"))
	require.NoError(t, err)
	files := map[string]string{}
	for _, path := range paths {
		files[strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))] = path
	}
	return files
}

func readGrammar(t *testing.T, path string) *difftest.Grammar {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	g, err := difftest.Parse(string(text))
	require.NoError(t, err, path)
	return g
}

// eachFile runs a subtest for each group that has a file in a folder.
func eachFile(t *testing.T, folder string, test func(t *testing.T, group, path string)) {
	files := filesIn(t, folder)
	require.NotEmpty(t, files)
	for _, group := range slices.Sorted(maps.Keys(files)) {
		t.Run(group, func(t *testing.T) { test(t, group, files[group]) })
	}
}

func allGrammars(t *testing.T) (all []*difftest.Grammar) {
	for _, path := range slices.Sorted(maps.Values(filesIn(t, "grammar"))) {
		all = append(all, readGrammar(t, path))
	}
	return all
}

func TestDifferential(t *testing.T) {
	testenv.SkipIfShort(t) // the transcripts make the same calls
	differ := func(t *testing.T, group string, g *difftest.Grammar) {
		run := difftest.Run{
			Redis: difftest.StartRedis(t), Open: subjectOpener(t), Grammar: g,
			Seed: *firstSeed, Episodes: *episodeCount, All: *allMismatches,
		}
		if *recordEpisodes {
			run.Episodes = max(run.Episodes, 24)
		}
		reports, transcript := run.Do()
		for _, report := range reports {
			t.Error(report)
		}
		if *recordEpisodes && !t.Failed() {
			require.NoError(t, transcript.Save(filepath.Join("testdata", "transcripts", group+".gz")))
		}
	}
	eachFile(t, "grammar", func(t *testing.T, group, path string) { differ(t, group, readGrammar(t, path)) })
	t.Run("mixed", func(t *testing.T) { differ(t, "mixed", difftest.Mix(allGrammars(t))) })
}

func TestTranscripts(t *testing.T) {
	eachFile(t, "transcripts", func(t *testing.T, _, path string) {
		transcript, err := difftest.Load(path)
		require.NoError(t, err)
		for _, report := range transcript.Replay(subjectOpener(t)) {
			t.Error(report)
		}
	})
}

// commandsIn returns the names that calls use, as the table spells them: "get", "object" and "object|freq".
func commandsIn(calls [][]string) map[string]bool {
	names := map[string]bool{}
	for _, args := range calls {
		names[strings.ToLower(args[0])] = true
		names[strings.ToLower(strings.Join(args[:min(2, len(args))], "|"))] = true
	}
	return names
}

func TestEveryDataCommandHasAGrammar(t *testing.T) {
	testenv.SkipIfShort(t)
	used := map[string]bool{}
	for _, g := range allGrammars(t) {
		maps.Copy(used, commandsIn(g.Samples(50)))
	}
	var missing []string
	dataless := regexp.MustCompile(`\|help$|^function|^pfselftest$`)
	for _, group := range command.BuiltinGroups() {
		if slices.Contains([]string{"connection", "server", "bf", "cf"}, group.Name) {
			continue // not data commands, or not Redis's own
		}
		for _, spec := range group.Specs {
			if !used[spec.Name] && !dataless.MatchString(spec.Name) {
				missing = append(missing, spec.Name)
			}
		}
	}
	assert.Empty(t, missing)
}

func TestSpecsAreRedis(t *testing.T) {
	testenv.SkipIfShort(t)
	redis, conn := testenv.Redis(t), openSubject(t, difftest.Setup{Protocol: 2}).conn
	sameInfo := func(t *testing.T, name string) {
		const facts = 7 // name, arity, flags, first key, last key, step and ACL categories
		want, err := redis.Do(t.Context(), "COMMAND", "INFO", name).Slice()
		require.NoError(t, err)
		got, err := conn.Do(t.Context(), "COMMAND", "INFO", name)
		require.NoError(t, err)
		if info, known := want[0].([]any); known && !got.At(0).IsNull() {
			shown := strings.ReplaceAll(command.Array(slices.Collect(got.At(0).All())[:facts]...).String(), `"`, "")
			assert.Equal(t, fmt.Sprint(info[:facts]), shown)
		}
	}
	eachFile(t, "grammar", func(t *testing.T, _, path string) {
		calls := readGrammar(t, path).Samples(10)
		for name := range commandsIn(calls) {
			sameInfo(t, name)
		}
		oracle, marrow, failed := difftest.StartRedis(t), openSubject(t, difftest.Setup{Protocol: 2}), map[string]bool{}
		for _, args := range calls {
			report := oracle.Compare(marrow, "", append([]string{"COMMAND", "GETKEYSANDFLAGS"}, args...)...)
			if report != "" && !failed[args[0]] {
				failed[args[0]] = true
				t.Error(report)
			}
		}
	})
	t.Run("table", func(t *testing.T) {
		names, err := conn.Do(t.Context(), "COMMAND", "LIST")
		require.NoError(t, err)
		require.Greater(t, names.Len(), 200)
		for _, name := range names.Strings() {
			sameInfo(t, name)
		}
	})
}
