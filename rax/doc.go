// Package rax is a compressed radix tree: an ordered map from strings, which stores once
// what its keys begin with in common. Streams index their entries with it.
//
// A key is the bytes on the path from the root to a node. One byte picks a child, and the
// bytes that follow without a choice are that child's run. With "tea", "team" and "test":
//
//	"te" --a--> "" * --m--> "" *          * a key ends here
//	   \
//	    ---s--> "t" *
//
// A key that leaves a run, or ends inside one, splits it. Adding "to":
//
//	"t" --e--> "" --a--> "" * --m--> "" *
//	  \          \
//	   \          ---s--> "t" *
//	    --o--> "" *
//
// Deleting "to" joins the two parts again, so the shape depends only on the keys: every
// node is a key, or has at least two children.
//
// # Costs
//
// Every operation takes time in proportion to the length of a key, however many there are,
// and none recurses. Look-ups allocate nothing. Children lie side by side in one array, so
// a leaf is no allocation of its own: it takes 32 bytes, its value, and its run.
// Big-endian numbers make good keys: they sort as numbers, and neighbours share a parent.
//
// # Ownership
//
// Keys are copied in, and values are kept as given. The zero [Tree] is empty and ready to
// use. Any number of goroutines may read a tree at once; a change needs exclusive access.
package rax
