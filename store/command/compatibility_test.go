package command_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"text/template"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/server"
)

const (
	compatibilityPage   = "../../docs/compatibility.md"
	compatibilitySource = "testdata/compatibility.md"
)

var rewritePage = flag.Bool("rewrite", false, "write docs/compatibility.md")

// fullServer returns a client of a server, whose table has the script extension too.
func fullServer(t *testing.T) *redis.Client {
	srv := server.New(newSite(t, store.Options{}).DB, server.Options{})
	client := redis.NewClient(&redis.Options{Dialer: srv.Dial})
	t.Cleanup(func() {
		_ = client.Close()
		_ = srv.Close()
	})
	return client
}

// commandGroups returns each group's commands, each with its subcommands.
func commandGroups(t *testing.T, client *redis.Client) map[string][]string {
	docs, err := client.Do(t.Context(), "COMMAND", "DOCS").Result()
	require.NoError(t, err)
	groups := map[string][]string{}
	for name, doc := range docs.(map[any]any) {
		doc := doc.(map[any]any)
		entry := "`" + strings.ToUpper(name.(string)) + "`"
		if subcommands, ok := doc["subcommands"].(map[any]any); ok && name != "cluster" { // which refuses them all
			var names []string
			for sub := range subcommands {
				_, sub, _ := strings.Cut(sub.(string), "|")
				names = append(names, strings.ToUpper(sub))
			}
			slices.Sort(names)
			entry += " (" + strings.Join(names, ", ") + ")"
		}
		groups[doc["group"].(string)] = append(groups[doc["group"].(string)], entry)
	}
	return groups
}

// takeSettings removes some settings from a map of values, and lists them.
func takeSettings(values map[string]string, settings []command.Setting) string {
	var shown []string
	for _, s := range settings {
		if value, visible := values[s.Name]; visible {
			shown = append(shown, fmt.Sprintf("`%s %s`", s.Name, cmp.Or(value, `""`)))
		}
		delete(values, s.Name)
		delete(values, s.Alias)
	}
	return strings.Join(shown, ", ")
}

func TestCompatibilityPageIsFresh(t *testing.T) {
	client := fullServer(t)
	values, err := client.ConfigGet(t.Context(), "*").Result()
	require.NoError(t, err)
	facts := struct {
		Count                         int
		Groups                        map[string]string
		Store, Constant, Inert, Other string
	}{
		Groups:   map[string]string{},
		Store:    takeSettings(values, command.StoreSettings()),
		Constant: takeSettings(values, command.ConstantSettings()),
		Inert:    takeSettings(values, command.InertSettings()),
	}
	var others []command.Setting
	for _, name := range slices.Sorted(maps.Keys(values)) {
		others = append(others, command.Setting{Name: name})
	}
	facts.Other = takeSettings(values, others)
	for group, commands := range commandGroups(t, client) {
		slices.Sort(commands)
		facts.Count, facts.Groups[group] = facts.Count+len(commands), strings.Join(commands, " ")
	}

	var page strings.Builder
	require.NoError(t, template.Must(template.ParseFiles(compatibilitySource)).Execute(&page, facts))
	if *rewritePage {
		require.NoError(t, os.WriteFile(compatibilityPage, []byte(page.String()), 0o644))
	}
	written, err := os.ReadFile(compatibilityPage)
	require.NoError(t, err)
	assert.Equal(t, page.String(), string(written), "run go generate ./store/command")
}

func TestEveryRedisCommandIsServedOrListedAsLeftOut(t *testing.T) {
	source, err := os.ReadFile(compatibilitySource)
	require.NoError(t, err)
	_, leftOut, _ := strings.Cut(string(source), "## Left out")
	leftOut, _, _ = strings.Cut(leftOut, "\n## ")

	theirs, err := testenv.Redis(t).CommandList(t.Context(), nil).Result()
	require.NoError(t, err)
	ours, err := fullServer(t).CommandList(t.Context(), nil).Result()
	require.NoError(t, err)
	listed := func(name string) bool {
		return strings.Contains(leftOut, "`"+strings.ToUpper(strings.ReplaceAll(name, "|", " "))+"`")
	}
	var unaccounted []string
	for _, name := range theirs {
		parent, _, _ := strings.Cut(name, "|")
		if !slices.Contains(ours, strings.ToLower(name)) && !listed(name) && !listed(parent) {
			unaccounted = append(unaccounted, name)
		}
	}
	assert.Empty(t, unaccounted)
}
