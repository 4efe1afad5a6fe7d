# cython: annotation_typing=True
"""The open list: a ring of last-in-first-out buckets on f, backed by a binary heap.

The ring makes push and pop constant-time while f never falls. The heap takes keys beyond the
ring, and every key of a search that is not `monotone`. Instead, such a search may set `rewinds`:
the ring's cursor then follows f downwards, and order holds only to within a bucket.
"""

import cython
from cython.cimports.astar_planner.search.bits import trailing_zeros
from cython.cimports.libc.stdlib import free, realloc
from cython.cimports.libc.string import memset

NEVER = cython.declare(cython.longlong, 1 << 62)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def precedes(a: cython.pointer(Entry), b: cython.pointer(Entry)) -> cython.bint:
    # A smaller state is a larger g, so ties favour depth.
    return a.key < b.key or (a.key == b.key and a.state < b.state)


class Frontier:
    def __dealloc__(self) -> None:
        free(self.pool)
        free(self.heap)

    def reset(self, key: cython.longlong, shift: cython.int, monotone: cython.bint) -> cython.void:
        """Empty the list. Buckets are 2**shift wide, and the first holds `key`."""
        word: cython.int
        for word in range(RING // 64):
            if self.occupied[word]:
                memset(cython.address(self.heads[word * 64]), 0, 64 * cython.sizeof(cython.int))
                self.occupied[word] = 0
        self.pool_size = 1  # Entry 0 ends a list.
        self.spare = 0
        self.late = self.wave = 0
        self.heap_size = 0
        self.shift = shift
        self.cursor = key >> shift
        self.reach = RING if monotone else 0
        self.exhausted = self.rewinds = False

    def push(
        self,
        key: cython.longlong,
        state: cython.longlong,
        x: cython.int,
        y: cython.int,
        target_number: cython.int,
    ) -> cython.void:
        entry: Entry = Entry(key, state, x, y, target_number, 0)
        ahead: cython.longlong = (key >> self.shift) - self.cursor
        if self.reach and ahead < self.reach:
            self._link(self.cursor + ahead, entry)
        else:
            self._heap_push(entry)

    def pop(self, limit: cython.longlong) -> cython.pointer(Entry):
        """Take an entry with a key below `limit`, valid until the next push; or return NULL."""
        if not self.reach:
            return self._heap_pop() if self.heap_size and self.heap[0].key < limit else cython.NULL
        while True:
            slot: cython.int = self.cursor & (RING - 1)
            index: cython.int = self.heads[slot]
            if not index:
                if self.late:
                    self.heads[slot], self.late = self.late, 0
                    self.occupied[slot >> 6] |= cython.cast(cython.ulonglong, 1) << (slot & 63)
                    continue
                if not self._advance(limit):
                    return cython.NULL
                continue
            entry: cython.pointer(Entry) = self.pool + index
            self.heads[slot] = entry.next
            entry.next = self.spare
            self.spare = index
            if entry.key < limit and entry.key >> self.shift <= self.cursor:
                return entry
            # It waits for a higher limit, or for a cursor that was rewound past its lap.
            self._heap_push(entry[0])

    def push_all(
        self, entries: cython.pointer(Entry), count: cython.int, in_waves: cython.bint
    ) -> cython.void:
        """The same as `push` for each, with the usual case spelt out."""
        shift: cython.int = self.shift
        spare: cython.int = self.spare
        reach: cython.ulonglong = self.reach
        lowest: cython.longlong = self.cursor if in_waves else 0
        index: cython.int
        for index in range(count):
            bucket: cython.longlong = max(entries[index].key >> shift, lowest)
            if spare and cython.cast(cython.ulonglong, bucket - self.cursor) < reach:
                slot: cython.Py_ssize_t = bucket & (RING - 1)
                entry: cython.pointer(Entry) = self.pool + spare
                later: cython.int = entry.next
                entry[0] = entries[index]
                entry.next = self.heads[slot]
                self.heads[slot] = spare
                self.occupied[slot >> 6] |= cython.cast(cython.ulonglong, 1) << (slot & 63)
                spare = later
            elif self.reach and bucket - self.cursor < self.reach:
                self.spare = spare
                self._link(bucket, entries[index])
                spare = self.spare
            else:
                self._heap_push(entries[index])
        self.spare = spare

    def take(
        self, limit: cython.longlong, entries: cython.pointer(Entry), most: cython.int
    ) -> cython.int:
        """Pop up to `most` entries with keys below `limit`, all from one bucket.

        A bucket is emptied in waves: what is pushed to it waits for all that was there before.
        """
        count: cython.int = 0
        entry: cython.pointer(Entry)
        while not count:
            if not self.wave:
                entry = self.pop(limit)
                if not entry:
                    break
                entries[0] = entry[0]
                count = 1
                if most > 1:
                    self.wave = self.heads[self.cursor & (RING - 1)]
                    self.heads[self.cursor & (RING - 1)] = 0
            index: cython.int = self.wave
            spare: cython.int = self.spare
            while index and count < most:
                entry = self.pool + index
                entries[count] = entry[0]
                if entry.key < limit:
                    count += 1
                else:
                    self._heap_push(entry[0])
                spare, index, entry.next = index, entry.next, spare
            self.wave, self.spare = index, spare
        return count

    def _link(self, bucket: cython.longlong, entry: Entry) -> cython.void:
        index: cython.int = self.spare
        if index:
            self.spare = self.pool[index].next
        else:
            if self.pool_size >= self.pool_capacity and not self._grow(
                cython.address(self.pool), cython.address(self.pool_capacity)
            ):
                return
            index = self.pool_size
            self.pool_size += 1
        if bucket < self.cursor and self.rewinds:
            self.cursor = bucket
        elif bucket < self.cursor:
            # Rounded landmarks can make f dip. Taken depth-first, such cells are redone endlessly,
            # so they wait for the current bucket to empty.
            entry.next = self.late
            self.pool[index] = entry
            self.late = index
            return
        slot: cython.int = bucket & (RING - 1)
        entry.next = self.heads[slot]
        self.pool[index] = entry
        self.heads[slot] = index
        self.occupied[slot >> 6] |= cython.cast(cython.ulonglong, 1) << (slot & 63)

    def _advance(self, limit: cython.longlong) -> cython.bint:
        """Leave the empty current bucket for the next that may hold a key below `limit`."""
        slot: cython.int = self.cursor & (RING - 1)
        self.occupied[slot >> 6] &= ~(cython.cast(cython.ulonglong, 1) << (slot & 63))
        ahead: cython.int = 0
        bits: cython.ulonglong = self.occupied[slot >> 6] >> (slot & 63)
        while not bits and ahead < RING:
            ahead += 64 - ((slot + ahead) & 63)
            bits = self.occupied[((slot + ahead) & (RING - 1)) >> 6]
        bucket: cython.longlong = self.cursor + ahead + trailing_zeros(bits) if bits else NEVER
        if self.heap_size and self.heap[0].key < limit:
            bucket = max(min(bucket, self.heap[0].key >> self.shift), self.cursor)
        elif bucket > (limit - 1) >> self.shift:
            return False
        self.cursor = bucket
        limit = min(limit, (bucket + 1) << self.shift)
        while self.heap_size and self.heap[0].key < limit:
            self._link(bucket, self._heap_pop()[0])
        return True

    def _heap_push(self, entry: Entry) -> cython.void:
        if self.heap_size >= self.heap_capacity and not self._grow(
            cython.address(self.heap), cython.address(self.heap_capacity)
        ):
            return
        hole: cython.int = self.heap_size
        self.heap_size += 1
        while hole and precedes(cython.address(entry), self.heap + ((hole - 1) >> 1)):
            self.heap[hole] = self.heap[(hole - 1) >> 1]
            hole = (hole - 1) >> 1
        self.heap[hole] = entry

    def _heap_pop(self) -> cython.pointer(Entry):
        self.heap_size -= 1
        size: cython.int = self.heap_size
        last: Entry = self.heap[size]
        self.heap[size] = self.heap[0]
        hole: cython.int = 0
        child: cython.int = 1
        while child < size:
            child += child + 1 < size and precedes(self.heap + child + 1, self.heap + child)
            if not precedes(self.heap + child, cython.address(last)):
                break
            self.heap[hole] = self.heap[child]
            hole = child
            child = 2 * hole + 1
        self.heap[hole] = last
        return self.heap + size

    def _grow(
        self, entries: cython.pointer(cython.pointer(Entry)), capacity: cython.p_int
    ) -> cython.bint:
        wanted: cython.int = max(2 * capacity[0], 1024)
        grown: cython.p_void = realloc(entries[0], wanted * cython.sizeof(Entry))
        if not grown:
            self.exhausted = True
            return False
        entries[0] = cython.cast(cython.pointer(Entry), grown)
        capacity[0] = wanted
        return True
