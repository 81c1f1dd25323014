package inspect_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"text/template"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/bloom"
	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/hll"
	"github.com/marrow/marrow/inspect"
	"github.com/marrow/marrow/intset"
	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/quicklist"
	"github.com/marrow/marrow/rax"
	"github.com/marrow/marrow/sds"
	"github.com/marrow/marrow/skiplist"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/stream"
	"github.com/marrow/marrow/ziplist"
)

var rewrite = flag.Bool("rewrite", false, "write docs/encodings.md and its pictures")

func TestTourIsFresh(t *testing.T) {
	const docs = "../docs"
	pictures, files := tour(t), map[string]string{}
	var page strings.Builder
	source := template.Must(template.New("encodings.md").Funcs(template.FuncMap{
		"text": func(name string) string {
			return "```text\n" + pictures[name].Text(inspect.TextOptions{Width: 96}) + "```"
		},
		"svg": func(name, alt string) string {
			require.Contains(t, pictures, name)
			path := "encodings/" + name + ".svg"
			files[path] = pictures[name].SVG()
			return fmt.Sprintf("![%s](%s)", alt, path)
		},
	}).ParseFiles("testdata/encodings.md"))
	require.NoError(t, source.Execute(&page, object.DefaultConfig()))
	files["encodings.md"] = page.String()

	unix := strings.NewReplacer("\r\n", "\n").Replace // Git may check files out either way
	for path, content := range files {
		if path = filepath.Join(docs, path); *rewrite {
			require.NoError(t, os.WriteFile(path, []byte(unix(content)), 0o644))
		}
		assert.Equal(t, unix(content), unix(string(must(os.ReadFile(path)))), "%s is stale: run go generate ./inspect", path)
	}
	assert.Len(t, must(filepath.Glob(docs+"/encodings/*.svg")), len(files)-1, "a picture is no longer used")
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// change draws something before and after a change, with the change highlighted in the second.
func change[T any](draw func(T) inspect.Picture, subject T, do func()) (before, after inspect.Picture) {
	before = draw(subject)
	do()
	_, after = inspect.Diff(before, draw(subject))
	return before, after
}

type gallery map[string]inspect.Picture

// tour draws nothing that depends on the size of a pointer or on a random seed.
func tour(t *testing.T) gallery {
	g := gallery{}
	g.addKeys(t)
	g.addBytes()
	g.addLists()
	g.addTables()
	g.addTrees(t)
	g.addSketches(t)
	return g
}

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func open(t testing.TB, opts store.Options) *store.DB {
	if opts.Now == nil {
		opts.Now = func() time.Time { return noon }
	}
	db := must(store.Open(opts))
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	return db
}

func (g gallery) addKeys(t *testing.T) {
	db := open(t, store.Options{})
	require.NoError(t, db.Set("greeting", "hello, world", time.Hour))
	must(db.HSet("user:1", "name", "Ada", "born", "1815"))
	g["record"], g["key"] = must(inspect.Key(db, "greeting")), must(inspect.Key(db, "user:1"))
}

func (g gallery) addBytes() {
	s := sds.New("hello")
	s.Append(", wide world")
	g["sds"] = inspect.SDS(s)

	set := intset.New(-1, 5, 300)
	g["intset"], g["intset-wide"] = change(inspect.Intset, set, func() { set.Add(70000) })
	g["listpack"] = inspect.Listpack(listpack.New("hi", "7", "-300", "marrow"))

	zip := ziplist.New(strings.Repeat("a", 250), strings.Repeat("b", 250), strings.Repeat("c", 250))
	g["ziplist"], g["ziplist-cascade"] = change(inspect.Ziplist, zip, func() { zip.Insert(zip.First(), strings.Repeat("X", 300)) })
}

func (g gallery) addLists() {
	quick := quicklist.New(20, 1)
	for i := range 70 {
		quick.PushBack("job:" + strconv.Itoa(1000+i))
	}
	g["quicklist"] = inspect.Quicklist(quick)

	single := must(skiplist.NewWith(skiplist.Options{BlockSize: 1, Seed: 3}))
	for i, name := range strings.Fields("ada bob cy di eve fay gus hal ivy") {
		must(single.Insert(name, float64(10*i+10)))
	}
	blocks := must(skiplist.NewWith(skiplist.Options{BlockSize: 8, Seed: 3}))
	for i := range 26 {
		k := i * 7 % 26
		must(blocks.Insert(string(rune('a'+k)), float64(k+1)))
	}
	g["skiplist"], g["skiplist-blocks"] = inspect.Skiplist(single), inspect.Skiplist(blocks)
}

func (g gallery) addTables() {
	d := dict.NewSeeded[int64, struct{}](1)
	for d.Len() < 28 {
		d.Set(int64(d.Len()), struct{}{})
	}
	g["dict"] = inspect.Dict(d)
	for d.Len() < 200 || d.Excerpt(0).Moved == 0 {
		d.Set(int64(d.Len()), struct{}{})
	}
	g["dict-rehash"] = inspect.Dict(d)
}

func (g gallery) addTrees(t *testing.T) {
	tree := rax.New[bool]()
	for _, key := range []string{"tea", "team", "test", "tested"} {
		tree.Set(key, true)
	}
	_, g["rax"] = change(inspect.Rax[bool], tree, func() { tree.Set("toast", true) })

	s := stream.New()
	s.Limits.NodeMaxEntries = 3
	for i := range uint64(7) {
		values := []string{"temp", strconv.Itoa(int(20 + i))}
		if i == 2 {
			values = []string{"error", "off"}
		}
		require.NoError(t, s.Add(stream.ID{Ms: 1000 + 5*i}, values...))
	}
	s.Delete(stream.ID{Ms: 1005}, stream.KeepRef)
	group, _ := s.AddGroup("alerts")
	consumer, _ := group.AddConsumer("ada", 0)
	consumer.Read(2, false, 0)
	g["stream"] = inspect.Stream(s)
}

func (g gallery) addSketches(t *testing.T) {
	sketch := hll.New()
	for i := range 20_000 {
		if sketch.Add(strconv.Itoa(i)); i == 4 {
			g["hll-sparse"] = inspect.HLL(sketch)
		}
	}
	g["hll-dense"] = inspect.HLL(sketch)

	filter, cuckoo := must(bloom.New(100, 0.01)), must(bloom.NewCuckoo(12, 0.01))
	for i := range 12 {
		filter.Add(strconv.Itoa(i))
		require.NoError(t, cuckoo.Add(strconv.Itoa(i)))
	}
	_, g["bloom"] = change(inspect.Bloom, filter, func() { filter.Add("one more") })
	g["cuckoo"] = inspect.Cuckoo(cuckoo)
}
