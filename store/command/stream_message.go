package command

import (
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/store"
)

func idReply(id store.XID) Reply { return Bulk(id.String()) }

// messageItems is a list of messages.
type messageItems []store.XMessage

func messagesReply(messages []store.XMessage) Reply {
	return aggregate(KindArray, messageItems(messages))
}

func (s messageItems) len() int       { return len(s) }
func (s messageItems) at(i int) Reply { return messageReply(&s[i]) }

func messageReply(m *store.XMessage) Reply { return new(messageRoom).reply(m.ID.String(), m.Values) }

// messageRoom is all the memory of one message's reply, so that the encoder can use it again for the next.
type messageRoom struct {
	outer, inner form
	pair         twoItems
	values       bulkItems
}

func (m *messageRoom) reply(id string, values []string) Reply {
	m.outer, m.pair = form{KindArray, &m.pair}, twoItems{Bulk(id), NullArray()}
	if values != nil {
		m.inner, m.values, m.pair[1] = form{KindArray, &m.values}, values, Reply{form: &m.inner}
	}
	return Reply{form: &m.outer}
}

func (e *encoder) messages(dst []byte, messages []store.XMessage) []byte {
	room, id := new(messageRoom), make([]byte, 0, 2*num.MaxIntLen+1)
	for i := 0; i < len(messages) && e.err == nil; i++ {
		id = messages[i].ID.AppendTo(id[:0])
		dst = e.spill(e.reply(dst, room.reply(mem.String(id), messages[i].Values)))
	}
	return dst
}
