package command

import (
	"slices"
	"strings"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/glob"
	"github.com/marrow/marrow/internal/pubsub"
	"github.com/marrow/marrow/store"
)

const (
	pubSubFlags       = PubSub | anyState
	subscriptionFlags = pubSubFlags | NoScript | Stateful
)

var pubSubCommands = []Spec{
	{Name: "subscribe", Arity: -2, Flags: subscriptionFlags | DenyOOM, Run: subscribing(pubsub.Channel)},
	{Name: "psubscribe", Arity: -2, Flags: subscriptionFlags | DenyOOM, Run: subscribing(pubsub.Pattern)},
	{Name: "ssubscribe", Arity: -2, Flags: subscriptionFlags | DenyOOM, Keys: allKeys(KeyNotKey), Run: subscribing(pubsub.Shard)},
	{Name: "unsubscribe", Arity: -1, Flags: subscriptionFlags, Run: unsubscribing(pubsub.Channel)},
	{Name: "punsubscribe", Arity: -1, Flags: subscriptionFlags, Run: unsubscribing(pubsub.Pattern)},
	{Name: "sunsubscribe", Arity: -1, Flags: subscriptionFlags, Keys: allKeys(KeyNotKey), Run: unsubscribing(pubsub.Shard)},
	{Name: "publish", Arity: 3, Flags: pubSubFlags | Fast | MayReplicate, binary: publish},
	{Name: "spublish", Arity: 3, Flags: pubSubFlags | Fast | MayReplicate, Keys: oneKey(KeyNotKey), binary: sPublish},
	{Name: "pubsub", Arity: -2},
	{Name: "pubsub|channels", Arity: -2, Flags: pubSubFlags, Run: listingChannels(pubsub.Channel)},
	{Name: "pubsub|shardchannels", Arity: -2, Flags: pubSubFlags, Run: listingChannels(pubsub.Shard)},
	{Name: "pubsub|numsub", Arity: -2, Flags: pubSubFlags, Run: countingSubscribers(pubsub.Channel)},
	{Name: "pubsub|shardnumsub", Arity: -2, Flags: pubSubFlags, Run: countingSubscribers(pubsub.Shard)},
	{Name: "pubsub|numpat", Arity: 2, Flags: pubSubFlags, unary: numPat},
	helpSpec("pubsub",
		"CHANNELS [<pattern>]", "List the channels that have a subscriber.",
		"NUMPAT", "Count the distinct patterns that have a subscriber.",
		"NUMSUB [<channel> ...]", "Count each channel's subscribers, leaving out those to patterns.",
		"SHARDCHANNELS [<pattern>]", "CHANNELS, for shard channels.",
		"SHARDNUMSUB [<channel> ...]", "NUMSUB, for shard channels."),
}

func (e *Engine) hub() *pubsub.Hub { return bridge.EngineOf(e.db).PubSub() }

// listening reports whether the client is in RESP2's subscribed mode, where a reply could pass for a message.
func (c *Conn) listening() bool { return c.subscribed.Load() && !c.call.RESP3 }

func allowedWhileListening(spec *Spec) bool {
	return strings.HasSuffix(spec.Name, "subscribe") || spec.Name == "ping" || spec.Name == "quit" || spec.Name == "reset"
}

func (c *Conn) deliver(m pubsub.Message) {
	switch m.Kind {
	case pubsub.Pattern:
		c.push(bulkPush.of([]string{"pmessage", m.Pattern, m.Channel, m.Payload}))
	case pubsub.Shard:
		c.push(bulkPush.of([]string{"smessage", m.Channel, m.Payload}))
	default:
		c.push(bulkPush.of([]string{"message", m.Channel, m.Payload}))
	}
}

// confirmation is the items of the answer to one name of a (UN)SUBSCRIBE.
type confirmation struct {
	command *Spec
	name    string
	count   int
}

var confirmationReply = records(KindPush, 3, (*confirmation).at)

func (f *confirmation) at(i int) Reply {
	switch i {
	case 0:
		return Bulk(f.command.Name)
	case 1:
		return Bulk(f.name)
	}
	return Int(int64(f.count))
}

// confirmer sends those answers as pushes, which the hub puts in order
// with the messages. In EXEC the first answer is the command's reply.
type confirmer struct {
	call  *Call
	kind  pubsub.Kind
	reply Reply
}

func (f *confirmer) confirm(name string, counts pubsub.Counts) {
	f.send(confirmationReply(confirmation{f.call.Spec, name, f.count(counts)}))
}

// count returns the number that an answer gives, and notes whether the client has any subscription.
func (f *confirmer) count(counts pubsub.Counts) int {
	n := counts[pubsub.Channel] + counts[pubsub.Pattern]
	if subscribed := n+counts[pubsub.Shard] > 0; subscribed != f.call.conn.isSubscribed() {
		f.call.conn.subscribed.Store(subscribed)
	}
	if f.kind == pubsub.Shard {
		return counts[pubsub.Shard]
	}
	return n
}

func (f *confirmer) send(answer Reply) {
	if f.call.InTx && f.reply.Kind() == KindNone {
		f.reply = answer
	} else {
		f.call.conn.push(answer)
	}
}

func subscribing(kind pubsub.Kind) func(*Call) Reply {
	return func(c *Call) Reply {
		if kind == pubsub.Shard && c.InTx {
			return Errorf("ERR SSUBSCRIBE isn't allowed for a DENY BLOCKING client")
		}
		f := confirmer{call: c, kind: kind}
		for _, name := range c.Args[1:] {
			c.conn.subscriber.Add(kind, name, f.confirm)
		}
		return f.reply
	}
}

func unsubscribing(kind pubsub.Kind) func(*Call) Reply {
	return func(c *Call) Reply {
		f, subscriber, names := confirmer{call: c, kind: kind}, c.conn.subscriber, c.Args[1:]
		if len(names) == 0 {
			names = subscriber.Names(kind)
		}
		if len(names) == 0 {
			f.send(Push(Bulk(c.Spec.Name), Null(), Int(int64(f.count(subscriber.Counts())))))
		}
		for _, name := range names {
			subscriber.Remove(kind, name, f.confirm)
		}
		return f.reply
	}
}

func publish(db *store.DB, channel, message string) Reply {
	return integer(db.Publish(channel, message))
}
func sPublish(db *store.DB, channel, message string) Reply {
	return integer(db.SPublish(channel, message))
}
func numPat(db *store.DB, _ string) Reply { return integer(db.PubSubNumPat()) }

// listingChannels asks the hub, as the typed method takes an empty pattern to mean all.
func listingChannels(kind pubsub.Kind) func(*Call) Reply {
	return func(c *Call) Reply {
		if len(c.Args) > 3 {
			return errSubcommandSyntax(c.Args)
		}
		names := bridge.EngineOf(c.DB).PubSub().Topics(kind, "*")
		if len(c.Args) == 3 {
			names = slices.DeleteFunc(names, func(name string) bool { return !glob.Match(c.Args[2], name) })
		}
		return Strings(names...)
	}
}

func countingSubscribers(kind pubsub.Kind) func(*Call) Reply {
	return func(c *Call) Reply {
		hub, counts := bridge.EngineOf(c.DB).PubSub(), make([]audience, len(c.Args)-2)
		for i, channel := range c.Args[2:] {
			counts[i] = audience{channel, hub.Subscribers(kind, channel)}
		}
		return audiencePairs.of(counts)
	}
}

type audience struct {
	channel     string
	subscribers int
}

var audiencePairs = pairs(func(a audience) (Reply, Reply) { return Bulk(a.channel), Int(int64(a.subscribers)) })
