package command

// aggregate returns a reply of a kind that has items, in one allocation.
func aggregate[T any, P interface {
	*T
	items
}](kind Kind, list T) Reply {
	both := &struct {
		form
		list T
	}{list: list}
	both.form = form{kind, P(&both.list)}
	return Reply{form: &both.form}
}

// items lets a typed method's slice be a reply as it is, with no Reply made for each item until it is read.
type items interface {
	len() int
	at(i int) Reply
}

type replyItems []Reply

func (s replyItems) len() int { return len(s) }

func (s replyItems) at(i int) Reply {
	if s[i].form == nil { // no protocol can leave a gap
		return Null()
	}
	return s[i]
}

type bulkItems []string

func (s bulkItems) len() int       { return len(s) }
func (s bulkItems) at(i int) Reply { return Bulk(s[i]) }

type mappedItems[T any] struct {
	values []T
	shape  func(T) Reply
}

func (s mappedItems[T]) len() int       { return len(s.values) }
func (s mappedItems[T]) at(i int) Reply { return s.shape(s.values[i]) }

// arrayOf returns an array with an item for each value. The function runs when an item is read.
func arrayOf[T any](values []T, shape func(T) Reply) Reply {
	return aggregate(KindArray, mappedItems[T]{values, shape})
}

type pairedItems[T any] struct {
	values []T
	split  func(T) (Reply, Reply)
	nested bool
}

func (s pairedItems[T]) len() int {
	if s.nested {
		return len(s.values)
	}
	return 2 * len(s.values)
}

func (s pairedItems[T]) at(i int) Reply {
	if s.nested {
		return Array(s.split(s.values[i]))
	}
	first, second := s.split(s.values[i/2])
	if i%2 == 0 {
		return first
	}
	return second
}

// pairsOf is arrayOf with two items for each value: side by side, or nested in arrays of two, as RESP3 has scores.
func pairsOf[T any](values []T, nested bool, split func(T) (Reply, Reply)) Reply {
	return aggregate(KindArray, pairedItems[T]{values, split, nested})
}

// twoItems makes an array of two in one allocation.
type twoItems [2]Reply

func (t *twoItems) len() int { return len(t) }

func (t *twoItems) at(i int) Reply { return t[i] }

func twoOf(first, second Reply) Reply { return aggregate(KindArray, twoItems{first, second}) }
