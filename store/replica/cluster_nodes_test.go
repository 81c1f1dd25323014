package replica

import (
	"bufio"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/slot"
)

const someNodes = `a :7000@17000 myself,master - 0 0 3 connected 0-10 12 [12->-b] [13-<-b]
b ::1:7001@17001,b.example,shard-id=x master,fail? - 0 0 2 connected 13-16383
c :0@0 master,noaddr - 0 0 0 disconnected
`

func TestParseNodes(t *testing.T) {
	nodes, err := parseNodes(someNodes, "seed:7000")
	require.NoError(t, err)
	assert.Equal(t, []node{
		{id: "a", host: "seed", port: "7000", epoch: 3, primary: true, firstHand: true, slots: []span{{0, 10}, {12, 12}}, importing: []int{13}},
		{id: "b", host: "::1", port: "7001", hostname: "b.example", epoch: 2, primary: true, failing: true, slots: []span{{13, 16383}}},
	}, nodes)
}

func TestAPrimaryThatIsCutOffIsNotBelievedAgain(t *testing.T) {
	view := func(text string) [][]node {
		nodes, err := parseNodes(text, "")
		require.NoError(t, err)
		return [][]node{nodes}
	}
	after := merge(view("new h:2@0 myself,master - 0 0 5 connected 0-16383\nold h:1@0 master,fail - 0 0 1 disconnected"), nil)
	c := cluster{nodes: merge(view("old h:1@0 myself,master - 0 0 1 connected 0-16383\nnew h:2@0 slave,fail? old 0 0 1 disconnected"), after)}
	_, best := c.claims()
	assert.Equal(t, "new", best[0].id)
}

func FuzzTopologyReplies(f *testing.F) {
	f.Add(someNodes)
	f.Add("*3\r\n$2\r\nip\r\n*2\r\n:1\r\n$-1\r\n+OK\r\n")
	f.Add("trimslots ranges 2 0 1 16383 16383")
	f.Fuzz(func(t *testing.T, text string) {
		words, _ := (&conn{in: bufio.NewReader(strings.NewReader(text))}).readWords("X")
		require.LessOrEqual(t, len(strings.Join(words, "")), len(text))
		liveSentinels(words)
		in, _, _ := regionOf(strings.Split(text, " "), 0)
		nodes, _ := parseNodes(text, "h:1")
		for _, n := range append(nodes, node{slots: in.spans}) {
			for _, s := range n.slots {
				require.True(t, 0 <= s.first && s.first <= s.last && s.last < slot.Count)
			}
		}
	})
}
