/**
 * @file
 * Plans. See plan.h and list.h.
 */
#ifndef HALO_CXX_PLAN_HPP
#define HALO_CXX_PLAN_HPP

#include <halo/cxx/pattern.hpp>

namespace halo {

/** A figure over all ranks. */
struct summary {
    double min, mean, max; /**< Of the ranks' figures. */
};

/** Owns a ::halo_plan, which must not be started when it is destroyed. It does not keep its arrays alive. */
class plan {
public:
    /** No plan. */
    plan() = default;

    /** See halo_plan_create(). */
    explicit plan(const context &ctx) : handle_(detail::output_of<halo_plan *>(halo_plan_create, ctx.get())) {}

    /** The handle of C's. */
    halo_plan *get() const noexcept { return handle_.get(); }

    /** See halo_plan_set_name(). */
    void set_name(const std::string &name) { check(halo_plan_set_name(get(), name.c_str())); }

    /** See halo_plan_add_field(). */
    field add_field(const grid &on, const views &arrays, const widths &width, halo_stencil stencil = HALO_STENCIL_BOX) {
        return add_staggered(on, arrays, std::vector<int>(on.ndim()), width, stencil);
    }

    /** See halo_plan_add_staggered(). */
    field add_staggered(const grid &on, const views &arrays, const std::vector<int> &staggered, const widths &width,
                        halo_stencil stencil = HALO_STENCIL_BOX) {
        const size_t ndim = on.ndim(), nblocks = on.get() ? static_cast<size_t>(on.block_count()) : 0;
        const std::vector<int> lo = width.lo(ndim);
        detail::lengths of;
        const halo_view *all = nblocks > 0 ? of("arrays", arrays.get(), nblocks, true) : nullptr;
        const int *shifts = of("staggered", staggered, ndim);
        const int *below = of("lo", lo, ndim), *above = of("hi", width.hi(), ndim, true);
        if (on.get()) of.raise(get());
        field &added = add(halo_plan_add_staggered, on.get(), all, shifts, below, above, stencil);
        return describe(added, on, all, arrays);
    }

    /** See halo_plan_add_like(). */
    field add_like(const grid &on, const views &arrays, const pattern &like) {
        const size_t nblocks = on.get() ? static_cast<size_t>(on.block_count()) : 0;
        detail::lengths of;
        const halo_view *all = nblocks > 0 ? of("arrays", arrays.get(), nblocks, true) : nullptr;
        of.raise(get());
        return describe(add(halo_plan_add_like, on.get(), all, like.get()), on, all, arrays);
    }

    /** See halo_plan_add_send(). A reversed plan writes the face, so only then may it not be const. */
    field add_send(const const_view &face, int peer, int tag = 0) {
        return add(halo_plan_add_send, face.get(), peer, tag);
    }

    /** See halo_plan_add_recv(). */
    field add_recv(const view &face, int peer, int tag = 0) { return add(halo_plan_add_recv, face.get(), peer, tag); }

    /** See halo_plan_add_list(). */
    field add_list(const view &array) { return add(halo_plan_add_list, array.get()); }

    /** See halo_plan_add_numbered(). `owned` and `ghosts` are contiguous ranges of integers. */
    template <class Numbers = std::vector<int64_t>>
    field add_numbered(const view &array, const Numbers &owned, const Numbers &ghosts) {
        return add(halo_plan_add_numbered, array.get(), detail::index_type<Numbers>(), detail::length(owned),
                   std::data(owned), detail::length(ghosts), std::data(ghosts));
    }

    /** See halo_plan_set_vector(). */
    void set_vector(const std::vector<field> &components) { set_components(halo_plan_set_vector, components); }

    /** See halo_plan_set_pair(). */
    void set_pair(const std::vector<field> &components) { set_components(halo_plan_set_pair, components); }

    /** See halo_plan_set_reverse(). */
    void set_reverse(halo_op op) { check(halo_plan_set_reverse(get(), op)); }

    /** See halo_plan_set_sweep(). */
    void set_sweep(int axis) { check(halo_plan_set_sweep(get(), axis)); }

    /** See halo_plan_fail(). It does not throw: the commit does. */
    void fail(const std::string &reason) { (void)halo_plan_fail(get(), reason.c_str()); }

    /** See halo_plan_commit(). *Collective.* */
    void commit(const std::string &options = "") { check(halo_plan_commit(get(), options.c_str())); }

    /** See halo_plan_describe(). */
    std::string describe() const { return detail::output_of<const char *>(halo_plan_describe, get()); }

    /** The fields, faces and lists that were added through this object, in order. */
    const std::vector<field> &fields() const noexcept { return fields_; }

    /** See halo_plan_rebind_array(). `to` has the layout of `from`. */
    void rebind_array(const const_view &from, const view &to) {
        check_same_layout(from, to);
        check(halo_plan_rebind_array(get(), from.get(), to.get()->data));
    }

    /** See halo_plan_rebind_arrays(). `rebind_arrays({a, b}, {b, a})` lets two arrays trade places. */
    void rebind_arrays(const std::vector<const_view> &from, const std::vector<view> &to) {
        detail::lengths of;
        of("to", to, from.size());
        of.raise();
        std::vector<halo_view> sources;
        std::vector<void *> targets;
        for (size_t i = 0; i < from.size(); i++) {
            check_same_layout(from[i], to[i]);
            sources.push_back(*from[i].get());
            targets.push_back(to[i].get()->data);
        }
        check(halo_plan_rebind_arrays(get(), static_cast<int>(from.size()), sources.data(), targets.data()));
    }

    /** See halo_plan_begin(). */
    void begin() { check(halo_plan_begin(get())); }

    /** See halo_plan_start(). */
    void start(void *stream = nullptr) { check(halo_plan_start(get(), stream)); }

    /** See halo_plan_test(). */
    bool test() { return detail::output_of<int>(halo_plan_test, get()) != 0; }

    /** See halo_plan_finish(). */
    void finish(void *stream = nullptr) { check(halo_plan_finish(get(), stream)); }

    /** See halo_plan_exchange(). */
    void exchange(void *stream = nullptr) { check(halo_plan_exchange(get(), stream)); }

    /** See halo_plan_stat(). */
    double stat(halo_stat which) const { return detail::output_of<double>(halo_plan_stat, get(), which); }

    /** See halo_plan_stat_summary(). *Collective.* */
    summary stat_summary(halo_stat which) const {
        summary result{};
        check(halo_plan_stat_summary(get(), which, &result.min, &result.mean, &result.max));
        return result;
    }

private:
    static field describe(field &added, const grid &on, const halo_view *all, const views &arrays) {
        const size_t nblocks = static_cast<size_t>(on.block_count());
        added.ndim_ = on.ndim();
        added.nviews_ = nblocks > 0 ? nblocks : arrays.get().size();
        for (size_t i = 0; all && i < nblocks && !added.has_type_; i++) {
            added.has_type_ = true;
            for (const int64_t count : on.block(static_cast<int>(i)).count) added.has_type_ &= count > 0;
            added.type_ = all[i].type;
        }
        return added;
    }

    template <class Call>
    void set_components(Call call, const std::vector<field> &components) {
        std::vector<halo_field *> handles(components.size());
        for (size_t i = 0; i < handles.size(); i++) handles[i] = components[i].get();
        check(call(get(), static_cast<int>(handles.size()), handles.data()));
    }

    static bool same_layout(const halo_view &a, const halo_view &b) {
        bool same = a.type == b.type && a.ndim == b.ndim;
        for (int axis = 0; same && axis < a.ndim; axis++)
            same = a.extent[axis] == b.extent[axis] && (a.extent[axis] <= 1 || a.stride[axis] == b.stride[axis]);
        return same;
    }

    static void check_same_layout(const const_view &from, const view &to) {
        // span() refuses a view that is absent or invalid.
        if (to.span() != from.span() || !same_layout(*from.get(), *to.get()))
            throw error(HALO_ERR_ARGUMENT, "`to` needs the type, extents and strides of `from`");
    }

    template <class Call, class... Arguments>
    field &add(Call call, Arguments... arguments) {
        field added;
        added.handle_ = detail::output_of<halo_field *>(call, get(), arguments...);
        added.plan_ = get();
        return fields_.emplace_back(added);
    }

    detail::handle<halo_plan, halo_plan_destroy> handle_;
    std::vector<field> fields_;
};

} // namespace halo

#endif
