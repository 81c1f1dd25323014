package inspect

// Picture describes a layout once, for every renderer. Its strings may hold any
// bytes: a renderer shows them as text, and spells out what cannot be printed.
type Picture struct {
	Title   string
	Facts   []Fact
	Figures []Figure
}

// Fact is a named value under a picture's title.
type Fact struct {
	Name, Value string
	Changed     bool
}

// Figure is a [Strip], [Slots], [Lanes], [Tree], [Table], [Bars] or [Grid].
type Figure interface {
	caption() string
	// parts returns a deep copy and its items, through which [Diff] marks it.
	parts() (Figure, []item)
	text(*textPage)
	svg(*svgPage)
	mermaid(*chart)
}

// Tone says what kind of thing a cell is. Renderers give each a colour.
type Tone uint8

// The tones.
const (
	Plain   Tone = iota
	Meta         // describes the data: a header, a tag
	Data         // what the user stored
	Link         // leads elsewhere: a span, a backlen
	Special      // worth a second look: a spilled entry, a compressed node
	Spare        // allocated, but unused
	Gap          // stands for what is left out
)

// Cell is a line of text with a smaller one that explains it.
type Cell struct {
	Text, Note string
	Tone       Tone
	Changed    bool // highlighted; see [Diff]
}

// Group is a run of cells that belong together.
type Group struct {
	Label string
	Cells []Cell
}

// Strip is a sequence of groups, such as annotated bytes, that wraps like text.
type Strip struct {
	Caption string
	Groups  []Group
	Linked  bool // arrows join the groups
}

// Slots is rows of boxes of one size, such as buckets. Text that does not fit loses
// its middle. The cell of a row that has only one takes the whole width.
type Slots struct {
	Caption string
	Rows    []Group
}

// Lanes is a row of towers, as in a skip list. A link leads to the
// next tower that is as high, or else to the last tower.
type Lanes struct {
	Caption string
	Towers  []Tower
}

// Tower is a node of [Lanes].
type Tower struct {
	Cell
	Links []Cell // lowest first; their notes are not shown
}

// Tree is a hierarchy, with each node before its children.
type Tree struct {
	Caption string
	Nodes   []Node
}

// Node is a node of a [Tree]. Its parent is the nearest node before it of a lesser depth.
type Node struct {
	Cell
	Depth int
}

// Table is rows of text under headings. Nothing in it is cut short.
type Table struct {
	Caption string
	Header  []string
	Rows    [][]Cell
}

// Bars is a bar chart, scaled to its greatest value.
type Bars struct {
	Caption string
	Bars    []Bar
}

// Bar is one of [Bars]. Its text comes before it, and its note, or else its value, after.
type Bar struct {
	Cell
	Value float64
}

// Grid is rows of shaded dots, such as bits or registers.
type Grid struct {
	Caption string
	Rows    []GridRow
}

// GridRow is a row of a [Grid]. One without dots is a line of text.
type GridRow struct {
	Label string
	Dots  []Dot
}

// Dot is a point of a [Grid].
type Dot struct {
	Shade   float64 // from 0, empty, to 1
	Changed bool
}

func (f Strip) caption() string { return f.Caption }
func (f Slots) caption() string { return f.Caption }
func (f Lanes) caption() string { return f.Caption }
func (f Tree) caption() string  { return f.Caption }
func (f Table) caption() string { return f.Caption }
func (f Bars) caption() string  { return f.Caption }
func (f Grid) caption() string  { return f.Caption }
