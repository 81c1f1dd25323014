package command

import (
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/store"
)

func idReply(id store.XID) Reply { return Bulk(id.String()) }

// messageItems has a type of its own so that the encoder can know it.
type messageItems struct{}

var messageArray = shape[store.XMessage]{form{KindArray, messageItems{}}, 1}

func (messageItems) at(view string, i int) Reply {
	return messageReply(&mem.Viewed[store.XMessage](view)[i])
}

func messageReply(m *store.XMessage) Reply { return new(messageRoom).reply(m.ID.String(), m.Values) }

// messageRoom is all the memory of one message's reply, so that the encoder can use it again for the next.
type messageRoom [2]Reply

func (m *messageRoom) reply(id string, values []string) Reply {
	if m[0], m[1] = Bulk(id), Strings(values...); values == nil {
		m[1] = NullArray()
	}
	return Array(m[:]...)
}

func (e *encoder) messages(dst []byte, messages []store.XMessage) []byte {
	room, id := new(messageRoom), make([]byte, 0, 2*num.MaxIntLen+1)
	for i := 0; i < len(messages) && e.err == nil; i++ {
		id = messages[i].ID.AppendTo(id[:0])
		dst = e.spill(e.reply(dst, room.reply(mem.String(id), messages[i].Values)))
	}
	return dst
}
