package persist

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/marrow/marrow/internal/num"
)

// SaveRule asks for a save once the last is so old, and there have been so many changes since.
type SaveRule struct {
	After   time.Duration
	Changes int64
}

// ParseSaveRules reads Redis's save setting: pairs of seconds and changes, such as "3600 1 60 10000".
// An empty text gives no rules, but not nil.
func ParseSaveRules(text string) ([]SaveRule, error) {
	rules := []SaveRule{}
	for pair := range slices.Chunk(strings.Fields(text), 2) {
		seconds, _ := num.ParseInt(pair[0])
		changes, ok := num.ParseInt(pair[len(pair)-1])
		if len(pair) < 2 || !ok || seconds < 1 || changes < 0 {
			return nil, invalid(fmt.Sprintf("%.40q is not pairs of seconds and changes", text))
		}
		const longest = int64(math.MaxInt64 / time.Second)
		rules = append(rules, SaveRule{After: time.Duration(min(seconds, longest)) * time.Second, Changes: changes})
	}
	return rules, nil
}

func validateRules(rules []SaveRule) error {
	for i, rule := range rules {
		if rule.After <= 0 || rule.Changes < 0 {
			return invalid(fmt.Sprintf("SaveRules[%d] needs a positive After, and Changes that are not negative", i))
		}
	}
	return nil
}

// RewriteRule asks for a rewrite once the log has MinSize bytes, and has grown
// by Percent since the last one. A Percent of zero never does.
type RewriteRule struct {
	Percent int
	MinSize int64
}

func (r RewriteRule) validate() error {
	if r.Percent < 0 || r.MinSize < 0 {
		return invalid("RewriteRule has a negative field")
	}
	return nil
}

func (r RewriteRule) due(size, base int64) bool {
	return r.Percent > 0 && size >= r.MinSize && size > base && float64(size-base)*100 >= float64(base)*float64(r.Percent)
}
