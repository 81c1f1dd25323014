package command

import "github.com/marrow/marrow/store"

// These take a typed method's results as they come: integer(c.DB.LLen(key)). ErrNotFound becomes a null.

func unless(err error, r Reply) Reply {
	if err != nil {
		return Fail(err)
	}
	return r
}

// The commonest are spelled out, which lets the compiler inline them.

func done(err error) Reply {
	if err != nil {
		return Fail(err)
	}
	return Reply{form: &scalars[KindStatus], text: "OK"}
}

func integer(n int64, err error) Reply {
	if err != nil {
		return Fail(err)
	}
	return Int(n)
}

func bulk(text string, err error) Reply {
	if err != nil {
		return Fail(err)
	}
	return Bulk(text)
}

func oneOrZero(b bool, err error) Reply { return integer(oneIf(b), err) }
func double(f float64, err error) Reply { return unless(err, Float(f)) }

func bulks(texts []string, err error) Reply {
	if err != nil {
		return Fail(err).orNullArray()
	}
	return bulkArray.of(texts)
}

var intArray, maybeBulkArray = arrays(Int), arrays(maybeBulk)

func maybeBulks(values []store.Maybe[string], err error) Reply {
	return maybeBulkArray.unless(values, err)
}

func maybeBulk(m store.Maybe[string]) Reply {
	if !m.OK {
		return Null()
	}
	return Bulk(m.Value)
}

// orNullArray is for commands whose null stands for an array.
func (r Reply) orNullArray() Reply {
	if r.Kind() == KindNull {
		return NullArray()
	}
	return r
}

// orElse is for commands that answer a missing value with something other than a null.
func (r Reply) orElse(missing Reply) Reply {
	if r.Kind() == KindNull {
		return missing
	}
	return r
}
