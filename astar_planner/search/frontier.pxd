cimport cython

cdef enum:
    RING = 16384

cdef struct Entry:
    long long key
    long long state
    int x
    int y
    int target_number  # Of the target that the key was made for.
    int next

@cython.final
cdef class Frontier:
    cdef int heads[RING]
    cdef unsigned long long occupied[RING >> 6]
    cdef Entry* pool
    cdef Entry* heap
    cdef int pool_size, pool_capacity, spare, late, wave, heap_size, heap_capacity, shift
    cdef long long cursor, reach
    cdef bint exhausted, rewinds

    cdef void reset(self, long long key, int shift, bint monotone) noexcept nogil
    cdef void push(self, long long key, long long state, int x, int y, int target_number) noexcept nogil
    cdef Entry* pop(self, long long limit) noexcept nogil
    cdef void push_all(self, Entry* entries, int count, bint in_waves) noexcept nogil
    cdef int take(self, long long limit, Entry* entries, int most) noexcept nogil
    cdef void _link(self, long long bucket, Entry entry) noexcept nogil
    cdef bint _advance(self, long long limit) noexcept nogil
    cdef void _heap_push(self, Entry entry) noexcept nogil
    cdef Entry* _heap_pop(self) noexcept nogil
    cdef bint _grow(self, Entry** entries, int* capacity) noexcept nogil
