package server

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/marrow/marrow/internal/num"
)

// Past these, a client's commands wait for it to read.
const (
	maxUnread      = 16 << 20
	maxUnreadByAll = 256 << 20
)

// Past this much unread by all clients, the subscribers that are more than a chunk behind are closed.
const maxPushedToAll = 1 << 30

const (
	maxForStranger = 256 << 10 // of replies, or of waiting requests, before AUTH
	uncounted      = 16 << 10  // the first replies, which Redis leaves out of client-output-buffer-limit
)

// An outputLimit closes a client that leaves more than hard bytes unread,
// or more than soft for so many seconds. Zero is no limit.
type outputLimit struct{ hard, soft, seconds int64 }

// exceeded keeps in since the time at which size rose above the soft limit.
func (l outputLimit) exceeded(size int64, since *time.Time) bool {
	switch {
	case l.hard > 0 && size > l.hard:
		return true
	case l.soft == 0 || size <= l.soft:
		*since = time.Time{}
	case since.IsZero():
		*since = time.Now()
	default:
		return time.Since(*since).Seconds() > float64(l.seconds)
	}
	return false
}

// outputLimits is client-output-buffer-limit. There are no replicas, so their limit is only kept.
type outputLimits struct{ normal, replica, pubSub outputLimit }

var defaultOutputLimits = outputLimits{
	replica: outputLimit{256 << 20, 64 << 20, 60},
	pubSub:  outputLimit{32 << 20, 8 << 20, 60},
}

func (l outputLimit) String() string { return fmt.Sprint(l.hard, l.soft, l.seconds) }

func (l outputLimits) String() string {
	return fmt.Sprintf("normal %s slave %s pubsub %s", l.normal, l.replica, l.pubSub)
}

//nolint:revive,staticcheck // the texts are Redis's
var (
	errLimitCount = errors.New("Wrong number of arguments in buffer limit configuration.")
	errLimitClass = errors.New("Invalid client class specified in buffer limit configuration.")
	errLimitValue = errors.New("Error in hard, soft or soft_seconds setting in buffer limit configuration.")
)

// with returns the limits after a change such as "pubsub 32mb 8mb 60".
func (l outputLimits) with(text string) (outputLimits, error) {
	classes := map[string]*outputLimit{"normal": &l.normal, "slave": &l.replica, "replica": &l.replica, "pubsub": &l.pubSub}
	words := strings.Fields(text)
	if len(words)%4 != 0 {
		return l, errLimitCount
	}
	for ; len(words) > 0; words = words[4:] {
		class := classes[strings.ToLower(words[0])]
		hard, hardOK := num.ParseBytes(words[1])
		soft, softOK := num.ParseBytes(words[2])
		seconds, err := strconv.ParseInt(words[3], 10, 32)
		switch {
		case class == nil:
			return l, errLimitClass
		case !hardOK || !softOK || err != nil || seconds < 0:
			return l, errLimitValue
		}
		*class = outputLimit{hard, soft, seconds}
	}
	return l, nil
}
