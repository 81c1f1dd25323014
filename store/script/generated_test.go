package script_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store/script"
)

var programs = flag.Int("programs", 150, "how many random programs to compare with Redis")

// grammar makes programs that exercise the code generator. N is an expression for a number, V for any
// value, X a variable that holds a number, Y one that holds anything, and S a statement.
// The first choice of each symbol recurs least.
var grammar = map[string][]string{
	"X": {"a", "b", "c", "p", "q", "t.x", "t[1]", "t[2]", "u.y.z"},
	"Y": {"v", "w", "r", "t.v", "u[$X % 7 + 1]", "u[3]"},
	"N": {
		"$X", "1", "7", "'3' + 0", "$N + $N", "($N - $N)", "$N * 2 % 11", "-($X + 0.5) + 0.5", "#show($V)", "one($N)", "(two($N))",
		"($C and $N or $N)", "select('#', $L)", "#{$N, $N}", "o:add($N)", "(tonumber($V) or $N)", "(function(p) return p + $N end)($N)",
	},
	"V": {
		"$Y", "nil", "false", "true", "'s'", "$N", "$C", "($V and $V)", "($V or $V)", "$V and $V or $V", "not $Y",
		"($N .. 'x' .. $N)", "one($V)", "({$L})[2]", "({k = $V, $L}).k", "({[$N] = $V, $V})[1]",
	},
	"C": {"$Y", "$N < $N", "$N >= $N", "$Y == ($V)", "not ($C)", "($C and $C)", "($C or $C)", "($V)"},
	"L": {"$V", "$V, $V", "two($V)", "$V, two($V)", "two($V), $V", "none()"},
	"S": {
		"note($L)", "$X = $N", "$Y = $V", "a, $X = $N, $N", "b, c = c, b", "v, w = $L", "$Y, p = $V, $N, $V", "t.x, t[1] = t[1], t.x",
		"local a = $N", "local v, w = $L", "local w", "local b, r = $N, $V", "$S $S", "$S $S $S", "do $S end",
		"if $C then $S end", "if $C then $S elseif $C then $S else $S end",
		"for i = 1, $N % 3 do local c = i $S if $C then break end $S end",
		"for _, a in ipairs{$N, $N} do $S end", "for _, v in next, {$N} do $S end",
		"do local n = 0 while n < 2 and ($C) do n = n + 1 $S end end",
		"do local n = 0 repeat local b = n n = n + 1 $S until n > 1 or $C end",
		"for i = 1, 2 do if $C then local c = $N keep(function() c = c + i return c end) break end end",
		"keep(function() $X = $N return a, v end)", "note(pcall(function() $S error('stop') end))",
		"note((function(p, q) $S return $L end)($N, $N))", "note((function(q, ...) v, w = ... $S return q, ... end)($N, $L))",
		"note(coroutine.wrap(function(r) $S coroutine.yield($L) end)($V))",
	},
}

const frame = `local log, kept = {}, {}
local function show(x) return tostring(x == 0 and 0 or x) end
local function note(...) for i = 1, select("#", ...) do log[#log + 1] = show((select(i, ...))) end end
local function keep(f) kept[#kept + 1] = f end
local function none() end
local function one(x) return x end
local function two(x) return x, 2 end
local a, b, v, o = 1, 2, nil, {add = function(self, n) return n + 1 end}
local function main(p, r, q)
local c, w, t, u = 3, "w", {4, 5, x = 6}, {y = {z = 7}}
%s
for _, f in ipairs(kept) do note(f()) end
note(a, b, c, p, q, r, v, w, t.x, t.v, t[1], t[2], u.y.z, u[1], u[2], u[3], u[7])
end
main(8, false, 9)
return table.concat(log, " ")`

var symbol = regexp.MustCompile(`\$[A-Z]`)

func expand(rng *rand.Rand, text string, depth int) string {
	return symbol.ReplaceAllStringFunc(text, func(name string) string {
		choices := grammar[name[1:]]
		if depth < 0 {
			choices = choices[:1]
		}
		return expand(rng, choices[rng.IntN(len(choices))], depth-1-rng.IntN(2))
	})
}

func TestRandomProgramsRunAsInRedis(t *testing.T) {
	redis, c := startRedis(t), newClient(t, script.Options{})
	for seed := range *programs {
		source := fmt.Sprintf(frame, expand(rand.New(rand.NewPCG(uint64(seed), 0)), "$S\n$S\n$S", 4))
		args := []string{"EVAL", source, "0"}
		reply := c.Pipeline(t.Context(), args)
		require.NoError(t, reply.Err(), "seed %d:\n%s", seed, source)
		require.Equal(t, redis(args...), string(reply.AppendRESP(nil, 2)), "seed %d:\n%s", seed, source)
	}
}

// The model keeps the same pairs under keys that are strings, which take none of the paths of indexes.
func TestTablesFollowAModel(t *testing.T) {
	c := newClient(t, script.Options{})
	for seed := range 10 {
		require.Equal(t, "1", c.eval(`math.randomseed(ARGV[1])
			local t, model, size = {}, {}, math.random(4, 60)
			for step = 1, 1500 do
				local k, v = math.random(-1, size), math.random(3) > 1 and step or nil
				t[k], model["k" .. k] = v, v
				k = math.random(-1, size)
				assert(t[k] == model["k" .. k] and rawget(t, k) == t[k])
				assert(t[#t + 1] == nil and (#t == 0 or t[#t] ~= nil))
				if step % 50 == 0 then
					local left = 0
					for _ in pairs(model) do left = left + 1 end
					for k, v in pairs(t) do
						assert(model["k" .. k] == v)
						left = left - 1
						if math.random(2) == 1 then t[k], model["k" .. k] = nil end
					end
					assert(left == 0)
				end
			end
			return 1`, fmt.Sprint(seed)))
	}
}
