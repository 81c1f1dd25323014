package store

import "github.com/marrow/marrow/object"

// LMove pops an item from one list and pushes it on another, or the same, as one step. Each end is
// "LEFT" or "RIGHT" in any letter case. It returns the item, or [ErrNotFound] if the source is missing.
func (c *commands) LMove(source, destination, sourceEnd, destinationEnd string) (string, error) {
	from, err := parseListEnd(sourceEnd)
	if err != nil {
		return "", err
	}
	to, err := parseListEnd(destinationEnd)
	if err != nil {
		return "", err
	}
	return c.moveItem(source, destination, from, to)
}

// RPopLPush is [DB.LMove] from "RIGHT" to "LEFT".
func (c *commands) RPopLPush(source, destination string) (string, error) {
	return c.moveItem(source, destination, right, left)
}

func (c *commands) moveItem(source, destination string, from, to listEnd) (item string, err error) {
	if source == destination {
		err = c.editList(source, to.pick("lpush", "rpush"), func(l *object.List) (moved bool, _ error) {
			item, moved = l.Rotate(from == left, to == left)
			c.log("LMOVE", source).text(source, from.pick("LEFT", "RIGHT"), to.pick("LEFT", "RIGHT"))
			return moved, nil
		})
		if err == nil {
			c.engine.notify(c.db, source, ListEvents, from.pick("lpop", "rpop"))
		}
		return item, err
	}
	keys := []string{source, destination}
	hashes := c.engine.hashAll(new([fewKeys]uint64), keys)
	err = c.transactHashed(keys, hashes, exclusive, func(c *commands) (err error) {
		var giver, taker cursor
		if giver.seek(c, hashes[0], source); giver.entry == nil {
			return ErrNotFound
		}
		last := false
		if err := lists.show(c.engine, giver.entry, func(l object.List) {
			item, _ = l.Get(from.index())
			last = l.Len() == 1
		}); err != nil {
			return err
		}
		if err := lists.expectMove(c, destination, last); err != nil {
			return err
		}
		// The push goes first, since only it can fail.
		taker.seek(c, hashes[1], destination)
		push := edit{key: destination, event: to.pick("lpush", "rpush"), items: 1, grow: len(item) + itemOverhead}
		if err := lists.edit(&taker, &push, nil, func(l *object.List) (bool, error) {
			taker.pushOn(l, destination, []string{item}, to)
			return true, nil
		}); err != nil {
			return err
		}
		giver.again(source)
		giver.sh.changes-- // Redis counts the push and the pop as one change
		return lists.edit(&giver, &edit{key: source, event: from.pick("lpop", "rpop")}, nil, func(l *object.List) (bool, error) {
			giver.popFrom(l, source, from)
			return true, nil
		})
	})
	if err != nil {
		return "", err
	}
	return item, nil
}
