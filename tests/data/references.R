# Writes references.json, the numbers that the tests hold us to. Run it in this folder.
suppressMessages({
  library(cluster); library(gstat); library(rpart); library(spdep); library(mice)
  library(sandwich); library(survey); library(MASS); library(jsonlite)
})
cohort <- read.csv("cohort.csv", colClasses = c(id = "character"))
cohort <- within(cohort, {
  x <- longitude; y <- latitude; well <- as.integer(water_source == "well")
  ppm <- fluoride_ppm; level <- findInterval(ppm, c(0.2, 0.6))
})
measured <- cohort[!is.na(cohort$ppm), ]
largest <- names(sort(table(measured$county), decreasing = TRUE))[2]
train <- measured[measured$county == largest, ]
test <- head(cohort[cohort$county == largest & is.na(cohort$ppm), ], 25)

mixed <- data.frame(train[c("x", "y")], well = factor(train$well), level = factor(train$level))
gower <- daisy(mixed, "gower", weights = c(2, 1, 1, 8))
fits <- lapply(2:12, function(k) pam(gower, k))
widths <- sapply(fits, function(fit) fit$silinfo$avg.width)

models <- list(
  exponential = vgm(0.1, "Exp", 0.45, 0.01), spherical = vgm(0.1, "Sph", 0.05, 0.01),
  gaussian = vgm(0.1, "Gau", 0.05, 0.01), circular = vgm(0.1, "Cir", 0.05, 0.01),
  linear = vgm(0.1, "Lin", 0, 0.01), power = vgm(0.1, "Pow", 0.5, 0.01)
)
kriged <- lapply(models, function(model) t(sapply(seq_len(nrow(test)), function(i) {
  near <- train[head(order((train$x - test$x[i])^2 + (train$y - test$y[i])^2), 10), ]
  trend <- if (length(unique(near$well)) > 1) ppm ~ well else ppm ~ 1
  unlist(krige(trend, ~ x + y, near, test[i, ], model, debug.level = 0)[c("var1.pred", "var1.var")])
})))

neighbors <- nb2listw(knn2nb(knearneigh(as.matrix(measured[c("x", "y")]), 5)), style = "B")
estimates <- c(-0.31, -0.25, -0.36, -0.28, -0.33)
variances <- c(0.0041, 0.0039, 0.0044, 0.004, 0.0042)
pooled <- pool.scalar(estimates, variances, n = 42, k = 2)

formula <- ~ factor(level) + age_months + water_source
coefficient <- function(fit, covariance = vcov(fit)) c(coef(fit)[[3]], sqrt(covariance[3, 3]))
linear <- lm(update(formula, log1p(dmfs) ~ .), measured)
logistic <- glm(update(formula, caries ~ .), binomial, measured)
measured <- within(measured, { weight <- 1 + age_months %% 5; stratum <- as.integer(factor(county)) %% 4 })
design <- svydesign(~county, strata = ~stratum, weights = ~weight, data = measured)
risk <- function(at) mean(predict(logistic, transform(measured, level = at), type = "response"))

write_json(list(
  county = largest, train = train$id, test = test$id,
  gower = as.matrix(gower)[1, ], silhouettes = widths, clusters = fits[[which.max(widths)]]$clustering,
  idw = idw(ppm ~ 1, ~ x + y, train, test, nmax = 4, idp = 3, debug.level = 0)$var1.pred,
  kriging = kriged,
  moran = moran.test(measured$level, neighbors)$estimate,
  chi_squared = chisq.test(measured$water_source, measured$level)$statistic,
  pool = c(pooled$qbar, sqrt(pooled$t), pooled$df, pooled$fmi),
  logistic = coefficient(logistic), linear = coefficient(linear),
  cr2 = coefficient(linear, vcovCL(linear, ~county, type = "HC2")),
  negative_binomial = coefficient(glm.nb(update(formula, dmfs ~ .), measured)),
  offset = coefficient(glm(caries ~ factor(level) + water_source + offset(weight / 10), binomial, measured)),
  survey = coefficient(svyglm(update(formula, caries ~ .), design, family = quasibinomial())),
  prevalence = c(risk(2) / risk(0), risk(2) - risk(0)),
  interaction = summary(glm(caries ~ I(level == 2) * age_months, binomial, measured))$coefficients[4, 1:2]
), "references.json", digits = 11, auto_unbox = TRUE)
