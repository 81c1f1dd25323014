// Ratelimit serves an HTTP API on which no account can use more than its share.
//
// Two token buckets stand in front of the handler. The outer one is by address, and slows the
// guessing of keys. The inner one is by account, and comes after the key is checked, so that a
// client cannot get a new allowance by making up a header.
//
// Output:
//
//	ada       /search  200 OK
//	ada       /export  200 OK
//	ada       /search  429 Too Many Requests, retry in 10m0s
//	grace     /search  200 OK
//	grace     /search  200 OK
//	grace     /export  429 Too Many Requests, retry in 10m0s
//	stranger  /search  401 Unauthorized
package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/marrow/marrow/examples/internal/demo"
	"github.com/marrow/marrow/limit"
)

func main() {
	perAddress := demo.Must(limit.New(limit.Options{Limit: 100, Per: time.Minute}))
	defer demo.Close(perAddress)
	perAccount := demo.Must(limit.New(limit.Options{Limit: 6, Per: time.Hour}))
	defer demo.Close(perAccount)

	var accounts Accounts
	keys := map[string]string{"ada": accounts.NewKey("ada"), "grace": accounts.NewKey("grace"), "stranger": "a guess"}
	server := httptest.NewServer(NewAPI(&accounts, perAddress, perAccount))
	defer server.Close()

	get := func(who, path string) {
		request := demo.Must(http.NewRequest(http.MethodGet, server.URL+path, nil))
		request.Header.Set("Authorization", "Bearer "+keys[who])
		response := demo.Must(server.Client().Do(request))
		defer demo.Close(response.Body)

		fmt.Printf("%-9s %s  %s", who, path, response.Status)
		if seconds := response.Header.Get("Retry-After"); seconds != "" {
			fmt.Print(", retry in ", demo.Must(time.ParseDuration(seconds+"s")).Round(time.Minute))
		}
		fmt.Println()
	}
	get("ada", "/search")
	get("ada", "/export") // costs five
	get("ada", "/search")
	get("grace", "/search")
	get("grace", "/search")
	get("grace", "/export")
	get("stranger", "/search")
}
