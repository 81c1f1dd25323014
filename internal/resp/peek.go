package resp

import "github.com/marrow/marrow/internal/mem"

// Peek fills keys with the second arguments of the requests that [Parser.Next] will return next,
// and says how many requests it has passed over. It stops when keys is full, or at a request that
// is inline, wrong or incomplete. It must follow a Next that returned a request.
func (p *Parser) Peek(keys []string) (_ []string, requests int) {
	ahead := Parser{buf: p.buf, next: p.start}
	for len(keys) < cap(keys) {
		key, ok := ahead.skip()
		if !ok {
			break
		}
		if requests++; key != "" {
			keys = append(keys, key)
		}
	}
	return keys, requests
}

func (p *Parser) skip() (second string, ok bool) {
	if p.next == len(p.buf) || p.buf[p.next] != '*' {
		return "", false
	}
	count, next, _ := p.header('*', errCountLine, errCount)
	if next == 0 || count <= 0 {
		return "", false
	}
	p.next = next
	for i := range count {
		size, from, _ := p.header('$', errBulkLine, errBulk)
		if from == 0 || size < 0 || size > int64(len(p.buf)-from-2) {
			return "", false
		}
		to := from + int(size)
		if p.next = to + 2; i == 1 {
			second = mem.String(p.buf[from:to])
		}
	}
	return second, true
}
