package command

import (
	"slices"
	"strings"
)

var (
	flagNames = strings.Fields(`write readonly denyoom admin pubsub noscript blocking loading stale
		skip_monitor skip_slowlog fast no_auth no_mandatory_keys no_async_loading no_multi`)
	accessNames = strings.Fields("RO RW OW RM access update insert delete not_key incomplete variable_flags")

	// categoryOrder has Redis's ACL categories, in the order that it lists them.
	categoryOrder = strings.Fields(`keyspace read write set sortedset list hash string bitmap hyperloglog geo stream
		pubsub admin fast slow blocking dangerous connection transaction scripting bloom cuckoo`)

	// groupCategories has the category of each group that does not share its name.
	groupCategories = map[string]string{
		"generic": "keyspace", "sorted-set": "sortedset", "transactions": "transaction",
		"cluster": "connection", "bf": "bloom", "cf": "cuckoo",
	}
	// ownCategories replaces that for some commands, and their subcommands.
	ownCategories = map[string]string{
		"sort": "set sortedset list", "sort_ro": "set sortedset list",
		"dbsize": "keyspace", "flushall": "keyspace", "flushdb": "keyspace", "swapdb": "keyspace",
		"command": "connection", "wait": "connection", "waitaof": "connection",
		"role": "admin", "lastsave": "admin", "cluster": "",
	}
)

// namesOf returns the name of each bit that is set.
func namesOf[T Flag | Access](set T, names []string) (found []string) {
	for bit, name := range names {
		if set&(1<<bit) != 0 {
			found = append(found, name)
		}
	}
	return found
}

func statusSet(words []string) Reply { return arrayOf(words, Status).as(KindSet) }

func (a Access) describe() Reply { return statusSet(namesOf(a, accessNames)) }

// describe returns a command's entry in COMMAND INFO, or a null for nil.
func (s *Spec) describe() Reply {
	if s == nil {
		return Null()
	}
	first, last, step, movable := s.keyRange()
	flags := namesOf(s.Flags, flagNames)
	if movable {
		flags = append(flags, "movablekeys")
	}
	if s.Flags&AllowBusy != 0 {
		flags = append(flags, "allow_busy")
	}
	categories := arrayOf(s.categories(), func(name string) Reply { return Status("@" + name) }).as(KindSet)
	subcommands := Set()
	if s.subcommands != nil {
		subcommands = arrayOf(s.subcommands, (*Spec).describe)
	}
	return Array(Bulk(s.Name), Int(int64(s.Arity)), statusSet(flags), Int(int64(first)), Int(int64(last)), Int(int64(step)),
		categories, Set(), arrayOf(s.Keys, KeySpec.describe).as(KindSet), subcommands)
}

// categories returns a command's ACL categories, which follow from its group and its flags.
func (s *Spec) categories() []string {
	parent, _, _ := strings.Cut(s.Name, "|")
	own, ok := ownCategories[parent]
	if !ok {
		if own, ok = groupCategories[s.group.Name]; !ok && s.group.Name != "pubsub" {
			own = s.group.Name
		}
	}
	if s.Run == nil {
		own = ""
	}
	flagged := map[string]bool{
		"read": s.Flags&ReadOnly != 0 && own != "scripting", "write": s.Flags&Write != 0,
		"pubsub": s.Flags&PubSub != 0, "admin": s.Flags&Admin != 0, "blocking": s.Flags&Blocking != 0,
		"fast": s.Flags&Fast != 0, "slow": s.Flags&Fast == 0, "dangerous": s.Flags&(Admin|Dangerous) != 0,
	}
	owned := strings.Fields(own)
	return slices.DeleteFunc(slices.Clone(categoryOrder), func(name string) bool { return !flagged[name] && !slices.Contains(owned, name) })
}

// keyRange returns the positions that COMMAND gave before it had key specifications, and whether they leave keys out.
func (s *Spec) keyRange() (first, last, step int, movable bool) {
	for _, k := range s.Keys {
		end := k.Last
		if end >= 0 {
			end += k.First
		}
		switch {
		case k.Find != nil || k.Keyword != "" || k.Counted || k.Half:
			movable = true
		case first == 0:
			first, last, step = k.First, end, max(k.Step, 1)
		case k.First == last+1 && k.Step <= 1:
			last = end
		default:
			movable = true
		}
	}
	return first, last, step, movable
}

func (k KeySpec) describe() Reply {
	method := func(name string, spec ...Reply) Reply {
		return Map(Bulk("type"), Bulk(name), Bulk("spec"), Map(spec...))
	}
	first, step := Int(int64(k.First)), Int(int64(max(k.Step, 1)))
	begin := method("index", Bulk("index"), first)
	if k.Keyword != "" {
		begin = method("keyword", Bulk("keyword"), Bulk(strings.ToUpper(k.Keyword)), Bulk("startfrom"), first)
	}
	var find Reply
	switch {
	case k.Find != nil:
		begin, find = method("unknown"), method("unknown")
	case k.Counted:
		find = method("keynum", Bulk("keynumidx"), Int(0), Bulk("firstkey"), Int(1), Bulk("keystep"), step)
	case k.Half:
		find = method("range", Bulk("lastkey"), Int(-1), Bulk("keystep"), step, Bulk("limit"), Int(2))
	default:
		find = method("range", Bulk("lastkey"), Int(int64(k.Last)), Bulk("keystep"), step, Bulk("limit"), Int(0))
	}
	return Map(Bulk("flags"), k.Access.describe(), Bulk("begin_search"), begin, Bulk("find_keys"), find)
}
