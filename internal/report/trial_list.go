package report

import (
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/quicklist"
)

// pieceSize is how many bytes of a list are copied at a time, so that a giant one is never held twice.
const pieceSize = 8 << 20

// A listTrial is an option for lists.
type listTrial struct {
	Option
	cfg object.Config
}

func newListTrials() []listTrial {
	compress := listTrial{Option{Settings: []Setting{{"list-compress-depth", "ListCompressDepth", 1}}}, defaults}
	compress.cfg.ListCompressDepth = 1
	trials := []listTrial{compress}
	for _, size := range []int{-1, -4} { // 4 and 32 KiB
		// A load keeps the nodes that the file has.
		resize := listTrial{Option{Settings: []Setting{{"list-max-listpack-size", "ListMaxListpackSize", size}}, NeedsRewrite: true}, defaults}
		resize.cfg.ListMaxListpackSize = size
		trials = append(trials, resize)
	}
	return trials
}

func (t *listTrial) try(key *Key, list *object.List) {
	if packed := list.Packed(); packed != nil && len(packed) <= quicklist.Fill(t.cfg.ListMaxListpackSize).MaxSize() {
		return
	}
	var earlier, size int
	piece := object.BuildList(&t.cfg)
	list.WalkNodes(func(node quicklist.Node) {
		if size >= pieceSize {
			earlier += piece.List(false).MemoryUsage()
			piece, size = object.BuildList(&t.cfg), 0
		}
		size += node.Size
		t.copy(&piece, node)
	})
	t.credit(key, int64(earlier)+key.weigh(piece.List(earlier == 0)))
}

func (t *listTrial) copy(dst *object.ListBuilder, node quicklist.Node) {
	switch {
	case node.Plain && t.NeedsRewrite:
		dst.Add(mem.String(node.Bytes))
	case node.Plain:
		dst.AddAlone(mem.String(node.Bytes))
	case t.NeedsRewrite:
		items := listpack.Wrap(node.Bytes)
		var digits [20]byte
		items.Walk(items.First(), func(item listpack.Entry) bool {
			text, ok := item.View()
			if !ok {
				text = mem.String(item.AppendTo(digits[:0]))
			}
			dst.Add(text)
			return true
		})
	default:
		_ = dst.AddListpack(node.Bytes) // it has been checked once already
	}
}
