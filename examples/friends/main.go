// Friends finds whom two people both know, and whom someone may want to meet.
//
// Each person's friends are a set, so the shared ones are an intersection. A friendship is in two
// sets, and one transaction changes both, so that nobody sees it from one side only.
//
// Output:
//
//	ada and grace both know [ken linus]
//	ada may know grace, through [ken linus]
//	ada may know rob, through [ken]
//	after ada and ken fall out, ada and grace both know [linus]
//	and ken and linus both know [grace]
package main

import (
	"fmt"

	"github.com/marrow/marrow/examples/internal/demo"
	"github.com/marrow/marrow/store"
)

func main() {
	db := demo.Must(store.Open(store.Options{}))
	defer demo.Close(db)
	graph := Graph{db}

	for _, pair := range [][2]string{
		{"ada", "ken"}, {"ada", "linus"}, {"grace", "ken"}, {"grace", "linus"}, {"ken", "rob"},
	} {
		demo.Check(graph.Befriend(pair[0], pair[1]))
	}
	fmt.Println("ada and grace both know", demo.Must(graph.Shared("ada", "grace")))
	for _, s := range demo.Must(graph.Suggest("ada")) {
		fmt.Printf("ada may know %s, through %v\n", s.Name, s.Through)
	}

	demo.Check(graph.Unfriend("ada", "ken"))
	fmt.Println("after ada and ken fall out, ada and grace both know", demo.Must(graph.Shared("ada", "grace")))
	fmt.Println("and ken and linus both know", demo.Must(graph.Shared("ken", "linus")))
}
