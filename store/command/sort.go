package command

import (
	"cmp"
	"math"

	"github.com/marrow/marrow/store"
)

var sortCommands = []Spec{
	{Name: "sort", Arity: -2, Flags: Write | DenyOOM | Dangerous | WholeStore, Run: sortItems,
		Keys: []KeySpec{{Access: reads, First: 1}, sortPatterns, {Access: overwrites, Find: findSortStore}}},
	{Name: "sort_ro", Arity: -2, Flags: ReadOnly | Dangerous | WholeStore, Run: sortItems,
		Keys: []KeySpec{{Access: reads, First: 1}, sortPatterns}},
}

// sortPatterns stands for the keys of BY and GET, which the arguments do not tell.
var sortPatterns = KeySpec{Access: reads, Find: func([]string) []int { return nil }}

func findSortStore(args []string) (last []int) {
	for i := 2; i < len(args)-1; i++ {
		switch {
		case is(args[i], "LIMIT"):
			i += 2
		case is(args[i], "BY"), is(args[i], "GET"):
			i++
		case is(args[i], "STORE"):
			i++
			last = []int{i}
		}
	}
	return last
}

func sortItems(c *Call) Reply {
	p := c.parse(2)
	sort, destination := p.sort(c.Spec.Flags&Write != 0)
	sort.Repeatable = c.InScript
	var r Reply
	switch key := c.Args[1]; {
	case p.failed():
		return p.err
	case destination.OK:
		r = integer(c.DB.SortStore(key, destination.Value, sort))
	case len(sort.Get) > 0:
		r = maybeBulks(c.DB.SortValues(key, sort))
	default:
		r = bulks(c.DB.Sort(key, sort))
	}
	return r.saying(store.ErrNotFloat, "ERR One or more scores can't be converted into double")
}

func (p *parser) sort(mayStore bool) (sort store.Sort, destination store.Maybe[string]) {
	for p.more() {
		switch {
		case p.word("ASC"):
			sort.Order = store.Ascending
		case p.word("DESC"):
			sort.Order = store.Descending
		case p.word("ALPHA"):
			sort.Alpha = true
		case p.option("LIMIT", 2):
			if sort.Offset, sort.Count = p.int(), p.int(); sort.Count == 0 {
				sort.Offset = math.MaxInt64 // a Count of 0 would mean all
			}
		case p.option("BY", 1):
			if by := cmp.Or(p.next(), "nosort"); !sort.Unsorted() { // once unsorted, always
				sort.By = by
			}
		case p.option("GET", 1):
			sort.Get = append(sort.Get, p.next())
		case mayStore && p.option("STORE", 1):
			destination = store.Some(p.next())
		default:
			p.fail(errSyntax)
		}
	}
	return sort, destination
}
