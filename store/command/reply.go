package command

import (
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/num"
)

// Kind is the RESP3 type of a [Reply]. RESP2 sends each as its nearest type.
type Kind uint8

// The kinds.
const (
	KindNone      Kind = iota // no reply, as after SUBSCRIBE, whose answers are pushed
	KindNull                  // a missing value
	KindNullArray             // a missing array, which only RESP2 tells from KindNull
	KindStatus                // such as OK
	KindError
	KindBulk
	KindVerbatim // text for people, such as INFO's
	KindBigNumber
	KindInt
	KindBool
	KindFloat
	KindArray
	KindSet
	KindMap // its items are keys and values in turn
	KindPush
)

// Reply is a command's result. It is immutable, and cheap to copy. Neither == nor reflect.DeepEqual
// looks into its items, so compare two replies by [Reply.AppendRESP] or [Reply.String].
type Reply struct {
	// Four words is the most that the compiler keeps in registers.
	form *form  // nil for KindNone
	n    int64  // also a bool, a float's bits, the index of an error's cause, or the number of items
	text string // with items, a view of the slice that they come from
}

// form is a reply's kind, and how to read its items. Many replies share one.
type form struct {
	kind  Kind
	items items
}

var scalars = func() (forms [KindArray]form) {
	for kind := range forms {
		forms[kind].kind = Kind(kind)
	}
	return forms
}()

// Kind returns the reply's type.
func (r Reply) Kind() Kind {
	if r.form == nil {
		return KindNone
	}
	return r.form.kind
}

// IsNull reports whether the reply is a null of either kind.
func (r Reply) IsNull() bool { return r.Kind() == KindNull || r.Kind() == KindNullArray }

// IsError reports whether the reply is an error, as an item of EXEC's can be.
func (r Reply) IsError() bool { return r.form != nil && r.form.kind == KindError }

// Err returns an error reply as an [Error], and otherwise nil.
func (r Reply) Err() error {
	if r.Kind() != KindError {
		return nil
	}
	return Error{r.text, causes[r.n].err}
}

// Text returns a string or an error's message, a number as Redis writes it, and otherwise "".
func (r Reply) Text() string {
	switch r.Kind() {
	case KindInt, KindBool:
		return strconv.FormatInt(r.n, 10)
	case KindFloat:
		if r.text == "" { // INCREX has more digits than a float64 does
			return string(num.AppendScore(nil, r.Float()))
		}
	}
	return r.ownText()
}

// ownText is the text of a reply that has no items.
func (r Reply) ownText() string {
	if r.Kind() >= KindArray {
		return ""
	}
	return r.text
}

// Format returns the format of a verbatim string, and otherwise "".
func (r Reply) Format() string {
	if r.Kind() != KindVerbatim {
		return ""
	}
	return string([]byte{byte(r.n >> 16), byte(r.n >> 8), byte(r.n)})
}

// Int returns an integer, a bool as 0 or 1, or the integer that a string spells; and otherwise 0.
func (r Reply) Int() int64 {
	if r.Kind() == KindInt || r.Kind() == KindBool {
		return r.n
	}
	n, _ := num.ParseInt(r.Text())
	return n
}

// Float returns a number, or the one that a string spells; and otherwise 0.
func (r Reply) Float() float64 {
	if r.Kind() == KindFloat {
		return math.Float64frombits(uint64(r.n))
	}
	f, _ := num.ParseScore(r.Text())
	return f
}

// Len counts the items of an array, set, map or push. A map has two for each key.
func (r Reply) Len() int {
	if r.Kind() < KindArray {
		return 0
	}
	return int(r.n)
}

// At returns an item, or a null if there is none at that index.
func (r Reply) At(i int) Reply {
	if i < 0 || i >= r.Len() {
		return Null()
	}
	return r.form.items.at(r.text, i)
}

// All yields the items.
func (r Reply) All() iter.Seq[Reply] {
	return func(yield func(Reply) bool) {
		for i, n := 0, r.Len(); i < n && yield(r.form.items.at(r.text, i)); {
			i++
		}
	}
}

// Strings returns the [Reply.Text] of each item. The caller must not change the slice.
func (r Reply) Strings() []string {
	if r.Kind() >= KindArray && r.form.items == (bulkItems{}) {
		return mem.Viewed[string](r.text)
	}
	texts := make([]string, r.Len())
	for i := range texts {
		texts[i] = r.form.items.at(r.text, i).Text()
	}
	return texts
}

// String shows the reply on one line, for logs and tests: ["a" 1 (nil) OK].
func (r Reply) String() string {
	switch r.Kind() {
	case KindNull, KindNullArray:
		return "(nil)"
	case KindError:
		return "(error) " + r.text
	case KindBulk, KindVerbatim:
		return strconv.Quote(r.text)
	case KindArray, KindSet, KindMap, KindPush:
		shown := make([]string, r.Len())
		for i := range shown {
			shown[i] = r.At(i).String()
		}
		return fmt.Sprintf("[%s]", strings.Join(shown, " "))
	}
	return r.Text()
}
