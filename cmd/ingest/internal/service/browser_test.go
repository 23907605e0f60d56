package service_test

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"

	"github.com/kinesix/kinesix/internal/testkit/feedtest"
)

// browser is a tab of a headless Chromium. An exception in the page, or anything that its
// security policy blocks, fails the test.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func needBrowser(t *testing.T) (path string) {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil || testing.Short() {
		t.Skip("needs chromium, and takes seconds")
	}
	return path
}

func browse(t *testing.T, url string) *browser {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 3*feedtest.Deadline) // t.Context would end before Cleanup
	ctx, _ = chromedp.NewContext(ctx, chromedp.WithAllocatorOptions(chromedp.ExecPath(needBrowser(t)), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")))
	b, listened := &browser{t, ctx}, make(chan struct{})
	console := chromedp.Console(ctx)
	go func() {
		defer close(listened)
		for message, err := range console {
			if err == nil && (message.Type == chromedp.ConsoleException || strings.Contains(message.Text, "Content Security Policy")) {
				t.Errorf("the page's console says: %s", message.Text)
			}
		}
	}()
	t.Cleanup(func() {
		_ = chromedp.Cancel(ctx) // cancel kills a browser that will not close
		cancel()
		<-listened
	})
	b.do(chromedp.EmulateViewport(1400, 1000), chromedp.Navigate(url))
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// evaluate runs an expression, in which $ finds an element and $$ an array of them.
func evaluate[T any](b *browser, expression string) T {
	b.t.Helper()
	const script = `((($, $$) => %s)((s) => document.querySelector(s), (s) => [...document.querySelectorAll(s)]))`
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(script, expression), chromedp.EvalAwaitPromise))
	if err != nil {
		b.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// expect waits until an expression, as a string, matches a pattern from end to end.
func (b *browser) expect(expression, pattern string) {
	b.t.Helper()
	want := regexp.MustCompile("(?s)^(" + pattern + ")$")
	for began := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		got := evaluate[string](b, "Promise.resolve("+expression+").then(String)")
		if want.MatchString(got) {
			return
		}
		if time.Since(began) > feedtest.Deadline {
			b.t.Fatalf("%s\n is %q\nnot %q", expression, got, pattern)
		}
	}
}

// see waits for the visible texts of all that a selector finds, joined by semicolons.
func (b *browser) see(selector, pattern string) {
	b.t.Helper()
	b.expect(fmt.Sprintf(`$$(%q).filter((e) => e.checkVisibility()).map((e) => e.innerText).join(";")`, selector), pattern)
}

// point returns where in the window a place lies, given in shares of an element.
func (b *browser) point(selector string, across, down float64) (x, y float64) {
	b.t.Helper()
	box := evaluate[struct{ X, Y, Width, Height float64 }](b, fmt.Sprintf("$(%q).getBoundingClientRect().toJSON()", selector))
	return box.X + across*box.Width, box.Y + down*box.Height
}

func (b *browser) click(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// call is a step that sends one command of the DevTools protocol.
func call[P, R any](command cdp.Command[P, R], parameters P) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, command, parameters)
		return err
	})
}
