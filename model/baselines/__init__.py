"""The baselines of Table 6 in Ashihara et al. (2019): stand-alone DMSE, and ELMo."""
