// The workloads of workloads.hpp under Go's testing/synctest. Arguments: -workload NAME -runs N.
package peers

import (
	"flag"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

var workload = flag.String("workload", "tiny", "buffer, tiny or timers")
var runs = flag.Int("runs", 1, "how many")

func buffer(t *testing.T) {
	var mutex sync.Mutex
	notFull, notEmpty := sync.NewCond(&mutex), sync.NewCond(&mutex)
	var slots [2]int
	written, read, sum := 0, 0, 0
	var group sync.WaitGroup
	for range 2 {
		group.Go(func() {
			for item := 1; item <= 50; item++ {
				mutex.Lock()
				for written-read == len(slots) {
					notFull.Wait()
				}
				slots[written%len(slots)] = item
				written++
				notEmpty.Signal()
				mutex.Unlock()
			}
		})
	}
	for range 2 {
		group.Go(func() {
			for range 50 {
				mutex.Lock()
				for read == written {
					notEmpty.Wait()
				}
				sum += slots[read%len(slots)]
				read++
				notFull.Signal()
				mutex.Unlock()
			}
		})
	}
	group.Wait()
	if sum != 2550 {
		t.Fatal("buffer lost an item")
	}
}

func tiny(t *testing.T) {
	var mutex sync.Mutex
	total := 0
	var group sync.WaitGroup
	for range 2 {
		group.Go(func() {
			mutex.Lock()
			total++
			mutex.Unlock()
		})
	}
	group.Wait()
	if total != 2 {
		t.Fatal("tiny lost an update")
	}
}

func timers(t *testing.T) {
	began := time.Now()
	var group sync.WaitGroup
	for task := range 1000 {
		group.Go(func() {
			for range 100 {
				time.Sleep(time.Duration(1+task) * time.Millisecond)
			}
		})
	}
	group.Wait()
	if time.Since(began) != 100*time.Second {
		t.Fatal("timers ended at the wrong time")
	}
}

func TestWorkload(t *testing.T) {
	body := map[string]func(*testing.T){"buffer": buffer, "tiny": tiny, "timers": timers}[*workload]
	for range *runs {
		synctest.Test(t, body)
	}
}
