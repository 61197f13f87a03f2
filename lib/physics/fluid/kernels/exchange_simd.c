/* The energy balance of the free surface, and the forces on it.
 *
 * The hot layer under the beam is thinner than a cell, so the surface has a temperature of its own,
 * at which what it absorbs balances evaporation and conduction. What it conducts goes into the
 * metal within one cell's depth: the sliver outside a surface cell, that cell, and the one inside
 * it. `heating` is the rise of the sliver's enthalpy; `own_heating` and `inner_heating` are what
 * the other two gain.
 */
#include "physics/fluid/kernels/stencil.h"

static const float gas_constant = 8.314f, atmosphere = 101325, stefan_boltzmann = 5.67e-8f;

/* Of a bright metal under flowing argon. */
static const float emissivity = 0.35f, film_coefficient = 80;

/* Of the saturated vapour's pressure and flux, what a sonic Knudsen layer leaves (Anisimov 1968).
 */
static const float recoil_share = 0.54f, escaping_share = 0.82f;

static const float holding_pressure = 2e4f; /* Pa: a metal's tension over a spot's width */

/* Pa. More would only drive melt past the speed limit. */
static const float highest_recoil = 5e6f;

static const float roughening_recoil = 3e5f; /* Pa, at which the roughness is a half */

static const double jet_reach = 5; /* in beam radii, at which the vapour's forces are halved */

/* The constants of the balance. */
typedef struct {
    float boiling, latent, density, ambient;
    float steepness;        /* of the logarithm of the vapour's pressure against -1/T */
    float unit_pressure;    /* at the boiling point */
    float flux_factor;      /* the mass flux, times the root of the temperature, for each pascal */
    float film_conductance; /* for each m/s at which the recoil drives the melt away */
} skin_law;

static skin_law law_of(const itl_melt *m, const itl_pass_arguments *given)
{
    const itl_metal *metal = m->metal;
    const itl_melt_properties *p = &metal->given.melt;
    /* All that the beam melts flows round it in a film, whose mean thickness is speed radius
     * over its own speed. Thinner than the limit, the layer would overshoot in one step. */
    const double film = fmin(metal->conductivity / (given->beam.speed * given->beam.radius),
                             0.04 * metal->heat_capacity * m->cell / given->dt);
    return (skin_law){.boiling = (float)p->boiling,
                      .latent = (float)p->vaporisation,
                      .density = metal->density,
                      .ambient = m->ambient,
                      .steepness = (float)(p->vaporisation * p->molar_mass / gas_constant),
                      .unit_pressure = (float)p->accommodation * atmosphere,
                      .flux_factor =
                          (float)(escaping_share / sqrt(2 * ITL_PI * gas_constant / p->molar_mass)),
                      .film_conductance = (float)film};
}

typedef struct {
    vec temperature, recoil;
    vec evaporation; /* kg/(m^2 s) */
    vec loss;        /* by evaporation, radiation and convection, in W/m^2 */
} skin;

/* By Newton's method, in steps that are short where evaporation is steep. The recoil and the flux
 * are for the vapour's excess over the chamber's gas. The film leaves at Bernoulli's speed, but for
 * pressures so low that its tension holds it. */
INLINE skin balance_skin(const skin_law *law, vec absorbed, vec below, vec conductance)
{
    const float cold = law->ambient * law->ambient;
    vec temperature = vmin(below + absorbed / conductance, splat(1.25f * law->boiling));
    skin s = {0};
    for (int round = 0; round < 40; round++) {
        const vec square = temperature * temperature, drop = temperature - below;
        s = (skin){temperature,
                   .loss = emissivity * stefan_boltzmann * (square * square - cold * cold) +
                           film_coefficient * (temperature - law->ambient)};
        const ivec boils = temperature > law->boiling;
        if (!round && !any(boils))
            break;
        const vec inverse = 1 / temperature, growth = law->steepness * inverse * inverse,
                  saturation =
                      law->unit_pressure * vexp(law->steepness * (1 / law->boiling - inverse)),
                  excess = vmax(saturation - law->unit_pressure, splat(0)),
                  flux = law->flux_factor * vsqrt(inverse);
        s.recoil = recoil_share * excess;
        s.evaporation = flux * excess;
        s.loss += s.evaporation * law->latent;
        const vec film =
                      only(drop > 0, law->film_conductance * s.recoil *
                                         vsqrt(2 / (law->density * (s.recoil + holding_pressure)))),
                  slope = conductance + only(boils, flux * saturation * law->latent * growth) +
                          film * (1 + drop * growth),
                  change = (absorbed - s.loss - (conductance + film) * drop) / slope;
        if (!any(vabs(change) > 2))
            break;
        temperature += vmin(change, splat(0.1f * law->boiling));
    }
    return s;
}

/* The volumes of metal within one cell's depth of the surface, from the outside in. */
typedef struct {
    vec outer, own, inner, depth, enthalpy;
} layer;

/* Solid heats only itself, since the cells around it may not be active. */
INLINE layer layer_of(const itl_cells *c, const itl_block_place *block, ptrdiff_t i, ivec molten)
{
    const vec outward = only(molten, load(c->outward + i));
    vec volumes[2] = {{0}}, enthalpies[2] = {{0}};
    UNROLL
    for (int face = 0; face < 6; face++) {
        const ivec chosen = outward == outward_code(face);
        const ptrdiff_t step = step_through(c, face);
        volumes[0] += only(chosen, load(c->volume + i + step));
        enthalpies[0] += only(chosen, load(c->enthalpy + i + step));
        if (block->image == -step)
            continue;
        volumes[1] += only(chosen, load(c->volume + i - step));
        enthalpies[1] += only(chosen, load(c->enthalpy + i - step));
    }
    layer l = {volumes[0], vmin(load(c->volume + i), 1 - volumes[0])};
    l.inner = vmin(volumes[1], 1 - l.outer - l.own);
    l.depth = vmax(l.outer + l.own + l.inner, splat(1e-6f));
    l.enthalpy =
        (l.outer * enthalpies[0] + l.own * load(c->enthalpy + i) + l.inner * enthalpies[1]) /
        l.depth;
    return l;
}

/* Over `dt`, under `beam`. The layer's mean lies half a cell down. A surface that recedes with the
 * beam packs its heat into less than that: the added conductance fits a moving front's profile. */
static itl_pass_result balance(const itl_pass *pass)
{
    const itl_melt *m = pass->melt;
    const itl_cells c = m->cells;
    const itl_metal *metal = m->metal;
    const skin_law law = law_of(m, &pass->given);
    const float cell = (float)m->cell, per_flux = pass->given.dt / cell,
                per_area = 1 / (cell * cell),
                receding = 0.8f * metal->heat_capacity * (float)pass->given.beam.speed,
                tension = (float)metal->given.melt.tension,
                tension_slope = (float)metal->given.melt.tension_slope,
                liquidus = (float)metal->given.alloy.liquidus;
    vec gained = {0}, lost = {0}, evaporated = {0};
    EACH_BLOCK (block, pass)
        EACH_VECTOR (i, block) {
            const vec area = vmax(load(c.area + i), splat(0));
            vec heating = {0}, inner = {0}, roughness = {0}, own_tension = {0};
            if (any(area > 0)) {
                const ivec molten = (area > 0) & (load(c.enthalpy + i) > metal->solidus_enthalpy);
                const layer l = layer_of(&c, block, i, molten);
                const vec absorbed =
                    only(area > 0, per_area * load(c.absorbed + i) / vmax(area, splat(0.1f)));
                const skin s = balance_skin(
                    &law, absorbed,
                    choose(area > 0, vmax(spline_at(&metal->temperature, l.enthalpy), splat(1)),
                           splat(law.ambient)),
                    2 * metal->conductivity / cell +
                        receding * vmax(-load(c.normal[0] + i), splat(0)));
                const vec vapour = per_flux * area * s.evaporation / law.density;
                heating = per_flux * area * (absorbed - s.loss) / l.depth;
                inner = heating * l.inner;
                own_tension = only(
                    molten, vmax(tension + tension_slope * vmax(s.temperature - liquidus, splat(0)),
                                 splat(0.2f * tension)));
                roughness = only(molten, s.recoil / (s.recoil + roughening_recoil));
                gained += per_flux * area * absorbed;
                lost += per_flux * area * s.loss + vapour * load(c.enthalpy + i);
                evaporated += vapour;
                /* The pressure takes the vapour's volume out of the melt. */
                store(c.volume_defect + i, load(c.volume_defect + i) - vapour);
                store(c.surface_pressure + i, vmin(s.recoil, splat(highest_recoil)));
                store(c.absorbed + i, (vec){0});
                store(c.own_heating + i, heating * l.own);
            }
            store(c.roughness + i, roughness);
            store(c.heating + i, heating);
            store(c.inner_heating + i, inner);
            store_even(c.tension, i, block, own_tension);
        }
    return (itl_pass_result){{vsum(gained), vsum(lost), vsum(evaporated)}};
}

/* The enthalpy that the cells gain from the balance of the surface cells around them. */
INLINE void heat_cells(const itl_melt *m, const itl_cells *c, const itl_block_place *block,
                       ptrdiff_t i, vec volume)
{
    vec rise = {0}, gain = only(load(c->area + i) > 0, load(c->own_heating + i));
    UNROLL
    for (int face = 0; face < 6; face++) {
        const ptrdiff_t near = i + step_through(c, face);
        const vec outward = only(load(c->tension + near) > 0, load(c->outward + near));
        rise += only(outward == -outward_code(face), load(c->heating + near));
        gain += only(outward == outward_code(face), load(c->inner_heating + near));
    }
    store_even(c->enthalpy, i, block,
               plausible(m, load(c->enthalpy + i) +
                                only(volume > 0, rise + gain / vmax(volume, splat(1e-6f)))));
}

/* Sums over the molten surface cells among the 27 around. */
typedef struct {
    vec count, curvature;
    vec offsets[3][3]; /* of the products of their offsets */
    vec rises[3];      /* of their offsets times the tension's rise */
} moments;

INLINE moments moments_around(const itl_cells *c, ptrdiff_t i, vec own)
{
    moments s = {0};
    UNROLL
    for (int row = 0; row < 9; row++) {
        const int j = row % 3 - 1, k = row / 3 - 1;
        const ptrdiff_t near = i + j * c->strides[1] + k * c->strides[2];
        vec counts[3], rises[3];
        UNROLL
        for (int n = 0; n < 3; n++) {
            const vec tension = load(c->tension + near + n - 1);
            counts[n] = only(tension > 0, splat(1));
            rises[n] = only(tension > 0, tension - own);
            s.curvature += load(c->curvature + near + n - 1);
        }
        const vec ends = counts[0] + counts[2], all = ends + counts[1],
                  lean = counts[2] - counts[0], rise = rises[0] + rises[1] + rises[2];
        s.count += all;
        s.offsets[0][0] += ends;
        s.rises[0] += rises[2] - rises[0];
        UNROLL
        for (int axis = 1; axis < 3; axis++) {
            const float offset = (float)(axis == 1 ? j : k);
            if (offset == 0)
                continue;
            s.offsets[0][axis] += offset * lean;
            s.offsets[axis][axis] += all;
            s.rises[axis] += offset * rise;
        }
        if (j && k)
            s.offsets[1][2] += (float)(j * k) * all;
    }
    s.offsets[1][0] = s.offsets[0][1];
    s.offsets[2][0] = s.offsets[0][2];
    s.offsets[2][1] = s.offsets[1][2];
    return s;
}

INLINE vec dot(const vec a[3], const vec b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

INLINE vec quadratic_form(const vec matrix[3][3], const vec a[3], const vec b[3])
{
    return a[0] * dot(matrix[0], b) + a[1] * dot(matrix[1], b) + a[2] * dot(matrix[2], b);
}

/* The tension's gradient along the surface, for each cell, by least squares in an orthonormal basis
 * of the tangent plane (Duff et al. 2017). It is 0 where too few cells lie around. */
INLINE void tension_gradient(const moments *s, const vec n[3], vec gradient[3])
{
    const vec sign = choose(n[2] < 0, splat(-1), splat(1)), a = -1 / (sign + n[2]),
              b = n[0] * n[1] * a;
    const vec u[3] = {1 + sign * n[0] * n[0] * a, sign * b, -sign * n[0]},
              v[3] = {b, sign + n[1] * n[1] * a, -n[1]};
    const vec uu = quadratic_form(s->offsets, u, u), uv = quadratic_form(s->offsets, u, v),
              vv = quadratic_form(s->offsets, v, v), determinant = uu * vv - uv * uv,
              scale = only(determinant > 0.2f, 1 / vmax(determinant, splat(0.2f))),
              along_u = scale * (vv * dot(s->rises, u) - uv * dot(s->rises, v)),
              along_v = scale * (uu * dot(s->rises, v) - uv * dot(s->rises, u));
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        gradient[axis] = along_u * u[axis] + along_v * v[axis];
}

/* The vapour leaves near the beam, so its forces fade along the trench behind that. */
INLINE vec share_of_jet(const itl_melt *m, const itl_irradiation *beam, ptrdiff_t i)
{
    vec behind;
    for (int lane = 0; lane < LANES; lane++)
        behind[lane] = (float)-lane;
    behind += (float)(beam->position / m->cell) - (float)((int32_t)i % m->counts[0] + m->first[0]);
    behind *= (float)(m->cell / (jet_reach * beam->radius));
    return 1 / (1 + behind * behind * behind * behind);
}

/* Heats the metal, and turns the recoil and the tension into a pressure and a Marangoni stress. The
 * stress accelerates both of a cell's faces along each axis alike, by their mass together. */
static itl_pass_result apply_balance(const itl_pass *pass)
{
    const itl_melt *m = pass->melt;
    const itl_cells c = m->cells;
    const float per_cell = (float)(1 / m->cell), per_pascal = per_cell / m->metal->density;
    EACH_BLOCK (block, pass)
        EACH_VECTOR (i, block) {
            const vec volume = load(c.volume + i), tension = load(c.tension + i);
            vec accelerations[3] = {{0}};
            heat_cells(m, &c, block, i, volume);
            if (any(tension > 0)) {
                const vec jet = share_of_jet(m, &pass->given.beam, i);
                const moments s = moments_around(&c, i, tension);
                /* Halfway to the mean around it, which calms spurious currents. */
                const vec curvature =
                    (load(c.curvature + i) + s.curvature / vmax(s.count, splat(1))) / 2;
                const vec pressure =
                    only(tension > 0, per_pascal * (vmax(load(c.surface_pressure + i),
                                                         jet * m->vapour_pressures[block->layer]) +
                                                    tension * curvature * per_cell));
                store(c.surface_pressure + i, pressure);
                /* A cell that has just filled starts from that. */
                store(c.pressure + i,
                      choose(load(c.pressure + i) == 0, pressure, load(c.pressure + i)));
                const vec normal[3] = {load(c.normal[0] + i), load(c.normal[1] + i),
                                       load(c.normal[2] + i)};
                tension_gradient(&s, normal, accelerations);
                /* The rising vapour drags along the surface. */
                const vec drag = jet * (m->vapour_shears[block->layer] / per_cell);
                UNROLL
                for (int axis = 0; axis < 3; axis++)
                    accelerations[axis] +=
                        drag * ((axis == 2 ? 1.0f : 0.0f) - normal[2] * normal[axis]);
                const vec force = only(tension > 0, per_pascal * per_cell * load(c.area + i));
                UNROLL
                for (int axis = 0; axis < 3; axis++) {
                    const vec low = load(c.volume + i - c.strides[axis]),
                              high = load(c.volume + i + c.strides[axis]);
                    accelerations[axis] *=
                        force / (choose(low < 0.5f, surface_distance(volume, low), splat(1)) +
                                 choose(high < 0.5f, surface_distance(volume, high), splat(1)));
                }
            }
            UNROLL
            for (int axis = 0; axis < 3; axis++)
                store(c.marangoni[axis] + i, accelerations[axis]);
        }
    return (itl_pass_result){0};
}

const itl_exchange_kernels VARIANT(itl_exchange_kernels) = {balance, apply_balance};
