package httplimit_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/marrow/marrow/limit"
	"github.com/marrow/marrow/limit/httplimit"
)

func Example() {
	limiter, err := limit.New(limit.Options{Limit: 2, Per: time.Hour})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = limiter.Close() }()

	hello := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "hello") })
	handler := httplimit.Middleware(limiter, httplimit.Options{})(hello)

	for range 3 {
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/", nil))
		fmt.Print(w.Code, " ", w.Body)
	}
	// Output:
	// 200 hello
	// 200 hello
	// 429 Too Many Requests
}
